"""Label every voice with the Whisper classifier, and write the corpus and teacher that `fillerdet train` reads.

The held-out recordings are those of `dev` but the interviews, whose voices `train` has too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from zlib import crc32

import numpy as np

from experiments.recipes.fillers.copies import DEGRADED, STRONGEST_FEATURES
from experiments.recipes.fillers.encode import HEARD, SOUND, features_of
from experiments.recipes.fillers.nonverbal import periodicity
from experiments.recipes.fillers.whisper_classifier import GRAPH_FILE, model_labelled
from experiments.recipes.fillers.work import COPIES, ORIGINALS, UNLABELLED, Item, Work, work_from_arguments
from experiments.tables import read_words, write_events, write_rows
from fillerdet.core.clock import FRAME_SAMPLES, FRAME_SECONDS, to_frames
from fillerdet.core.intervals import difference, union
from fillerdet.core.labels import FILLERS, LOOKALIKE, NONVERBAL, UNSURE, Span
from fillerdet.core.masks import intervals_of, smoothed
from fillerdet.core.words import Word
from fillerdet.runtime.onnx_sessions import bundled_graph

CORPUS, TEACHER = "corpus", "teacher"
# The CRNN's own augmentation does to every crop what these did once for the Whisper classifier.
LEFT_OUT = ("vowel", DEGRADED)
PARTS = {"parliament": 6, "story": 2}
STEADY_FRAMES, NO_FILLER = 10, 0.05
DRAWN_OUT_SECONDS, WORD_REACH_SECONDS = 0.4, 0.3
SHORT_WORDS = "a the i oh and then an am on or are of some from them that to i'm"


def lookalikes(work: Work, item: Item, scores: np.ndarray, words: Sequence[Word]) -> list[Span]:
    """Find hard negatives: held vowels and hums, drawn-out short words, and voiced sounds between words, such as
    laughs.
    """
    samples = work.read_audio(item.name)
    level = samples.reshape(-1, FRAME_SAMPLES).std(axis=1)
    voiced = (periodicity(samples, len(level)) > 0.6) & (level > np.percentile(level, 95) / 10)
    voiced &= scores[:, :2].sum(axis=1) < NO_FILLER
    change = smoothed(work.read_array(SOUND, item.name)[:, 1].astype(np.float32), STEADY_FRAMES)
    steady = (
        voiced & (smoothed(voiced, STEADY_FRAMES) == 1) & (change < np.percentile(change[voiced | ~voiced.any()], 8))
    )
    found = intervals_of(steady, FRAME_SECONDS)
    if words:
        wordless = difference(intervals_of(voiced, FRAME_SECONDS), (word.widened(WORD_REACH_SECONDS) for word in words))
        found += [interval for interval in wordless if interval.duration > 0.1]
        found += [
            word
            for word, following in pairwise(words)
            if word.text in SHORT_WORDS.split() and following.start - word.start >= DRAWN_OUT_SECONDS
        ]
    marked = sorted(span for span in item.spans if span.label in (*FILLERS, UNSURE))
    return [Span(start, end, LOOKALIKE) for start, end in difference(union(found, 0.3), marked)]


def moved(spans: Sequence[Span], frames: np.ndarray) -> Iterator[Span]:
    """Map an original's spans onto a copy. `frames` has the original's frame for each frame of the copy."""
    for start, end, label in spans:
        if frames.max() >= to_frames(start) and to_frames(end) > frames[frames >= 0].min():
            inside = (to_frames(start) <= frames) & (frames < to_frames(end))
            yield from (Span(part.start, part.end, label) for part in intervals_of(inside, FRAME_SECONDS))


def source_of(item: Item) -> str:
    """Return the item's source. Those with many voices are split into several, which gives them more weight.

    A source is sampled in proportion to the square root of its duration.
    """
    parts = PARTS.get(item.source) if item.split == "train" else None
    return f"{item.source}-{crc32(item.name.encode()) % parts}" if parts else item.source


def main() -> None:
    work = work_from_arguments(__doc__)
    if (work.folder / CORPUS / "events.csv").exists():
        return
    classifier, words = bundled_graph(work.folder / GRAPH_FILE), read_words(work.data / "corpus")
    items = [item for item in work.read_items(ORIGINALS, COPIES) if item.source not in LEFT_OUT]
    items = [item for item in items if (item.split, item.source) != ("dev", "interview")]
    spans: dict[str, list[Span]] = {}
    scores: dict[str, np.ndarray] = {}
    for item in items:
        if item.split != "train":
            spans[item.name] = item.spans
            continue
        if item.origin:
            frames = np.array(item.frames)
            # Zeros leave the grafts to their own labels.
            scores[item.name] = np.where(frames[:, None] < 0, 0, scores[item.origin][frames])
            visited = [replace(span, label=LOOKALIKE) for span in item.spans if span.label == NONVERBAL]
            spans[item.name] = [*item.spans, *visited, *moved(spans[item.origin], frames)]
        else:
            heard = classifier.run(None, {"features": features_of(work, item.name)[None].astype(np.float32)})[0][0]
            scores[item.name] = heard.clip(min=1e-4)
            labelled = model_labelled(item, heard) if item.source in UNLABELLED else item
            spans[item.name] = labelled.spans + lookalikes(work, labelled, heard, words[item.name])
        work.write_array(TEACHER, f"{item.name}.scores", scores[item.name])
        # A recording's mean is its voice and microphone, which the student should ignore.
        features = work.read_array(HEARD, item.name)[:, :STRONGEST_FEATURES].astype(np.float32)
        work.write_array(TEACHER, item.name, features - features.mean(axis=0))

    (work.folder / CORPUS).mkdir(exist_ok=True)
    files = {item.name: f"../audio/{item.name}.wav" for item in items}
    rows = [(files[item.name], item.split, source_of(item)) for item in items]
    write_rows(work.folder / CORPUS / "recordings.csv", ("file", "split", "source"), rows)
    write_events(work.folder / CORPUS / "events.csv", {files[name]: sorted(spans[name]) for name in files})


if __name__ == "__main__":
    main()
