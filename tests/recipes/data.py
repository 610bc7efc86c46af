"""Tiny data in the layout that the recipes read. The audio is the bundled sample, and the text is made up here."""

import json
from itertools import product

import numpy as np
import soundfile

from experiments.tables import write_rows
from fillerdet import SAMPLE
from tests.voices import RATE, vowel

FILLERS = [(2.92, 3.58, "um"), (6.7, 7.08, "uh"), (10.46, 11.1, "um")]
WORDS = [
    (start, start + 0.2, word)
    for start, word in zip((0.4, 1, 1.8, 4, 5, 6, 7.4, 8, 9), ["yes", "not", "a"] * 3, strict=True)
]
CORPUS = {"train": ("interview", "phone", "read"), "dev": ("phone", "read")}
VOICES = {"parliament-0": "parliament", "story-0": "story", "reader-0": "reader", "sound-cough-0": "sound"}
VOICES |= {"sound-vowel-0": "sound", "sound-counting-0": "sound"}


def write_audio(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)


def write_speech_data(folder):
    speech, random = soundfile.read(SAMPLE, round(11.5 * RATE))[0], np.random.default_rng(0)
    corpus, voices, columns = folder / "corpus", folder / "voices", ("file", "split", "source", "duration")
    rows = [(f"{source}-{split}.wav", split, source, 11.5) for split, sources in CORPUS.items() for source in sources]
    fluent = np.resize(speech[round(3.8 * RATE) : round(6.5 * RATE)], len(speech))
    for file, _, source, _ in rows:
        write_audio(corpus / file, fluent if source == "read" else speech)
    spoken = [file for file, _, source, _ in rows if source != "read"]
    write_rows(corpus / "recordings.csv", columns, rows)
    for name, last, spans in (("events", "label", FILLERS), ("words", "word", WORDS), ("transcripts", "text", [])):
        write_rows(corpus / f"{name}.csv", ("file", "start", "end", last), [(a, *b) for a, b in product(spoken, spans)])
    burst = random.normal(0, 0.1, RATE) * np.exp(-np.arange(RATE) / 1500)
    sounds = {"noise": random.normal(0, 0.1, RATE), "music": vowel(1, (220, 220), [880]), "rooms": burst}
    for kind, samples in (sounds | {"sneeze": burst}).items():
        write_audio(corpus / "background" / kind / f"{kind}.wav", samples)

    for name in VOICES:
        write_audio(voices / f"{name}.wav", np.tile(burst, 2) if "cough" in name else speech[: 8 * RATE])
    write_audio(voices / "parliament-1.wav", speech)
    write_rows(voices / "raw.csv", columns, [(f"{name}.wav", "train", source, 8) for name, source in VOICES.items()])
    write_rows(voices / "recordings.csv", columns, [("parliament-1.wav", "dev", "parliament", 11.5)])
    write_rows(voices / "events.csv", ("file", "start", "end", "label"), [("parliament-1.wav", *f) for f in FILLERS])
    write_rows(voices / "clips.csv", ("file", "start", "end"), [("sound-cough-0.wav", 0, 1)])
    ratings = [
        (file, start, start + 1.5, split, 10 - start)
        for (file, split), start in product((("reader-0.wav", "train"), ("story-0.wav", "dev")), range(7))
    ]
    write_rows(voices / "ratings.csv", ("file", "start", "end", "split", "rating"), ratings)


def write_text_data(folder):
    parts = product(["We took", "They sold", "I saw"], ["the red", "a small", "my old"], ["car", "boat", "house"])
    fluent = [f"{' '.join(words)} last week.".split() for words in parts]
    kept = [{"words": words, "tags": ["keep"] * len(words)} for words in fluent]
    stumbled = [
        {
            "words": [*words[:3], "uh", *words[2:]],
            "tags": ["keep", "keep", "repeat", "filler", *["keep"] * len(words[2:])],
            "fluent": " ".join(words),
        }
        for words in fluent
    ]
    for name in ("trees", "unlabelled"):
        (folder / name).mkdir(parents=True)
    for source, split in product(("meeting", "question", "call", "written", "french"), ("train", "dev")):
        records = kept if source == "written" else stumbled
        (folder / f"{source}-{split}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    for name in ("meetings", "calls"):
        (folder / "unlabelled" / f"{name}.txt").write_text("\n".join(" ".join(own["words"]) for own in stumbled))
    trees = (
        "".join(
            f"{nth}\t{word}\t_\tNOUN\t_\t_\t{0 if nth == 2 else 2}\t{'root' if nth == 2 else 'dep'}\t_\t_\n"
            for nth, word in enumerate(words, start=1)
        )
        for words in fluent
    )
    (folder / "trees" / "english-train.conllu").write_text("\n".join(trees))
    return fluent
