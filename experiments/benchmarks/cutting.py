"""Count the fillers, lost words and clicks in the interviews after `fillerdet cut`.

    python -m experiments.benchmarks.cutting CORPUS WORK --split test

The recogniser changes its mind with where its windows fall. So the words that it loses after
cutting are set beside those that it loses on the uncut audio in other windows.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import soundfile
from scipy import ndimage, signal

from experiments.tables import read_rows
from fillerdet import Model, cut, detect
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import bounds
from fillerdet.core.labels import FILLERS
from fillerdet.language.vocabulary import Vocabulary
from fillerdet.methods.candidates.method import DEFAULT_RECOGNISER
from fillerdet.methods.candidates.recogniser import load_recogniser

CLICK_DECIBELS = 6


def windows(samples: np.ndarray, seconds: int) -> Iterator[np.ndarray]:
    """Split the samples into windows, each of which ends at the quietest moment of its last six seconds."""
    level = ndimage.uniform_filter1d(np.abs(samples), SAMPLE_RATE // 4)
    start = 0
    while start < len(samples):
        stop = start + (seconds - 6) * SAMPLE_RATE
        stop = (
            stop + int(level[stop : stop + 6 * SAMPLE_RATE].argmin())
            if stop + 7 * SAMPLE_RATE < len(samples)
            else len(samples)
        )
        yield samples[start:stop]
        start = stop


def words_in(audio: Path, seconds: int) -> list[str]:
    """Return the recognised words, without fillers. They are cached beside the audio, as recognition takes minutes."""
    kept = audio.with_suffix(f".words-{seconds}.json")
    if not kept.exists() or kept.stat().st_mtime < audio.stat().st_mtime:
        pieces = windows(soundfile.read(audio, dtype="float32")[0], seconds)
        heard = [word.text for piece in pieces for word in load_recogniser(DEFAULT_RECOGNISER)(piece)]
        kept.write_text(json.dumps(heard))
    vocabulary = Vocabulary()
    return [word for word in json.loads(kept.read_text()) if vocabulary.meaning(word) not in FILLERS]


def lost(words: list[str], again: list[str]) -> int:
    return len(words) - sum(
        block.size for block in SequenceMatcher(None, words, again, autojunk=False).get_matching_blocks()
    )


def clicks(samples: np.ndarray, joins: list[float]) -> int:
    """Count the joins where the treble within 2 ms is louder than its peak in the 60 ms around."""
    treble = np.abs(signal.sosfiltfilt(signal.butter(4, 3000, "highpass", fs=SAMPLE_RATE, output="sos"), samples))
    near, far = SAMPLE_RATE // 500, SAMPLE_RATE * 3 // 100
    places = [at for at in (round(join * SAMPLE_RATE) for join in joins) if far <= at <= len(samples) - far]
    around = [max(treble[at - far : at - near].max(), treble[at + near : at + far].max(), 2**-15) for at in places]
    return sum(
        treble[at - near : at + near].max() > most * 10 ** (CLICK_DECIBELS / 20)
        for at, most in zip(places, around, strict=True)
    )


def measure(source: Path, work: Path, model: Model, with_words: bool) -> Counter[str]:
    before, after = work / f"{source.stem}.wav", work / f"{source.stem}-cut.wav"
    if not before.exists():
        soundfile.write(before, *soundfile.read(source))
    result = cut(before, after, model=model, overwrite=True)
    times = result.time_map
    edges = [time for edit in result.edits for time in bounds(edit)] + times.starts
    joins = sorted({round(times.moved(time), 4) for time in edges})
    uncut = soundfile.read(before)[0]
    butted = np.delete(uncut, np.concatenate([np.arange(*span) for span in times.in_samples(SAMPLE_RATE)]))
    counts = Counter({"fillers": len(result.edits + result.kept), "kept": len(result.kept), "joins": len(joins)})
    counts["fillers afterwards"] = len(detect(after, model=model).events)
    counts["clicks"] = clicks(soundfile.read(after)[0], joins)
    counts["clicks with no fade or tone"] = clicks(butted, joins)
    if with_words:
        words = words_in(before, 20)
        counts.update(
            {
                "words": len(words),
                "lost in other windows": lost(words, words_in(before, 17)),
                "lost after cutting": lost(words, words_in(after, 20)),
            }
        )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--model")
    parser.add_argument("--no-words", action="store_true")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    total: Counter[str] = Counter()
    for row in read_rows(args.corpus / "recordings.csv"):
        if (row["source"], row["split"]) == ("interview", args.split):
            total.update(measure(args.corpus / row["file"], args.work, Model(args.model), not args.no_words))
    for name, count in total.items():
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
