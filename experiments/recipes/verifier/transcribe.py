"""Ask Parakeet, the second teacher, about the English places that are in doubt.

It writes "uh" and "um", and does not share Whisper's blind spots. It is too slow to run on all the audio.
"""

import json
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic
from transformers import AutoModelForTDT, AutoProcessor

from experiments.recipes.fillers.work import ORIGINALS, Item, Work
from fillerdet.audio.levels import normalised_level
from fillerdet.core.clock import FRAME_SAMPLES, FRAME_SECONDS, SAMPLE_RATE, to_frames
from fillerdet.core.intervals import Interval, union
from fillerdet.core.labels import FILLER_GROUP, LABELS, UNSURE
from fillerdet.core.words import Word
from fillerdet.methods.candidates.classifiers import WHISPER
from fillerdet.methods.crnn.fusion import CRNN
from fillerdet.methods.crnn.spans import SpanRule, find_events
from fillerdet.runtime.files import write_whole

RECOGNISER = {"name": "nvidia/parakeet-tdt-0.6b-v3", "revision": "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"}
ENGLISH = ("interview", "phone", "reader")
PROPOSAL = SpanRule(threshold=0.25, min_seconds=0.06)
EXCERPT_FRAMES, BATCH = to_frames(4), 8

Opinion = tuple[Interval, list[Word]]


@cache
def load_recogniser() -> tuple[Any, Any]:
    name, revision = RECOGNISER.values()
    model = AutoModelForTDT.from_pretrained(name, revision=revision, dtype=torch.float32).eval()
    quantize_dynamic(model, {torch.nn.Linear: per_channel_dynamic_qconfig}, inplace=True)
    return model, AutoProcessor.from_pretrained(name, revision=revision)


def recognised(excerpts: list[np.ndarray]) -> list[list[Word]]:
    """Return the words of each excerpt, with times from its start."""
    model, processor = load_recogniser()
    with torch.inference_mode():
        inputs = processor(audio=excerpts, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        output = model.generate(**inputs, return_dict_in_generate=True, max_new_tokens=EXCERPT_FRAMES)
    transcripts = []
    for tokens in processor.decode(output.sequences, durations=output.durations, skip_special_tokens=True)[1]:
        numbers = np.cumsum([token["token"].startswith(" ") for token in tokens])
        words = ([token for _, token in word] for _, word in groupby(zip(numbers, tokens, strict=True), lambda t: t[0]))
        transcripts.append(
            [Word(word[0]["start"], word[-1]["end"], "".join(part["token"] for part in word).strip()) for word in words]
        )
    return transcripts


def doubtful_places(work: Work, item: Item) -> list[Interval]:
    """Return the spans labelled `unsure`, and the events of the CRNN or the Whisper classifier that have no label."""
    scores = [work.read_array(kind, item.name) for kind in (CRNN, WHISPER) if work.array(kind, item.name).exists()]
    events = [event for rows in scores for event in find_events(rows.astype("f"), LABELS, {FILLER_GROUP: PROPOSAL})]
    unlabelled = [event for event in events if not any(event.overlap(span) > 0 for span in item.spans)]
    return union([*unlabelled, *(span for span in item.spans if span.label == UNSURE)])


def read_opinions(work: Work, name: str) -> list[Opinion]:
    """Return each doubtful place of a recording, with the words heard around it."""
    rows = json.loads((work.folder / "words" / f"{name}.json").read_bytes())
    return [(Interval(*place), [Word(*word) for word in words]) for place, words in rows]


def transcribe(work: Work) -> None:
    for item in work.read_items(ORIGINALS):
        path = work.folder / "words" / f"{item.name}.json"
        if item.split != "train" or item.source not in ENGLISH or path.exists():
            continue
        places, samples = doubtful_places(work, item), normalised_level(work.read_audio(item.name))
        firsts = [max(0, to_frames(place.middle) - EXCERPT_FRAMES // 2) for place in places]
        excerpts = [samples[first * FRAME_SAMPLES :][: EXCERPT_FRAMES * FRAME_SAMPLES] for first in firsts]
        heard = [words for at in range(0, len(excerpts), BATCH) for words in recognised(excerpts[at : at + BATCH])]
        rows = [
            (list(place), [list(word.shifted(first * FRAME_SECONDS))[:3] for word in words])
            for place, first, words in zip(places, firsts, heard, strict=True)
        ]
        write_whole(path, json.dumps(rows).encode())
