"""Count the fillers and clicks in the interviews after `fillerdet cut`.

python -m experiments.benchmarks.cutting CORPUS WORK --split test
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from experiments.tables import read_rows
from fillerdet import CutResult, Model, cut, detect
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import bounds

CLICK_DECIBELS = 6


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


def joins_of(result: CutResult) -> list[float]:
    """Return the times in the cut of every fade."""
    edges = [time for edit in result.edits for time in bounds(edit)] + result.time_map.starts
    return sorted({round(result.time_map(time), 4) for time in edges})


def measure(source: Path, work: Path, model: Model) -> Counter[str]:
    before, after = work / f"{source.stem}.wav", work / f"{source.stem}-cut.wav"
    if not before.exists():
        soundfile.write(before, *soundfile.read(source))
    result = cut(before, after, model=model, overwrite=True)
    times = result.time_map
    joins = joins_of(result)
    uncut = soundfile.read(before)[0]
    butted = np.delete(uncut, np.concatenate([np.arange(*span) for span in times.in_samples(SAMPLE_RATE)]))
    counts = Counter({"fillers": len(result.edits + result.kept), "kept": len(result.kept), "joins": len(joins)})
    counts["fillers afterwards"] = len(detect(after, model=model).events)
    counts["clicks"] = clicks(soundfile.read(after)[0], joins)
    counts["clicks with no fade or tone"] = clicks(butted, joins)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--model")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    total: Counter[str] = Counter()
    for row in read_rows(args.corpus / "recordings.csv"):
        if (row["source"], row["split"]) == ("interview", args.split):
            total.update(measure(args.corpus / row["file"], args.work, Model(args.model)))
    for name, count in total.items():
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
