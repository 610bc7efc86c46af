"""Measure each method's accuracy, speed and memory, beside two other tools on the same files. Needs GNU time.

    python -m experiments.benchmarks.methods CORPUS WORK --split test [--only '*GAS0004*'] [--erm 'erm --model FOLDER']

Every row is whole processes, with the loading of their models.
"""

import argparse
import csv
import json
import shlex
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from experiments.benchmarks.processes import Run, timed
from fillerdet import Event
from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.types import Recording
from fillerdet.evaluation.scoring import Comparison, figures
from fillerdet.evaluation.tables import READ_SPEECH
from fillerdet.formats.escaping import aligned

FIGURES = ("f1 200ms", "f1 100ms", "f1 overlap", "precision", "recall", "written")
CANDIDATES = "--method candidates"
OPTIONS = {
    "verifier": "",
    "crnn": "--method crnn",
    "whisper-classifier": f"{CANDIDATES} --recogniser none",
    "candidates": CANDIDATES,
    "parakeet-words": f"{CANDIDATES} --listener none",
    "wav2vec2-words": f"{CANDIDATES} --listener none --recogniser facebook/wav2vec2-base-960h",
    "whisper-base-words": f"{CANDIDATES} --listener none --recogniser openai/whisper-base",
}
# The second reads the transcripts that the first leaves.
PROMPTED, FROM_TRANSCRIPT = "prompted-whisper", "whisper-transcript"

Found = dict[str, list[Event]]


def from_csv(command: Sequence[str]) -> tuple[Found, Run]:
    run, found = timed(command), defaultdict(list)
    for file, start, end, label, confidence in list(csv.reader(run.output.splitlines()))[1:]:
        found[Path(file).stem].append(Event(float(start), float(end), label, float(confidence)))
    return found, run


def from_erm(command: str, paths: Sequence[str], work: Path) -> tuple[Found, Run]:
    """Run `erm`, and return each cut that it proposes as a filler."""
    found, runs = {}, []
    for path in map(Path, paths):
        copy = shutil.copyfile(path, work / path.name)  # erm writes beside its input.
        runs.append(timed([*shlex.split(command), str(copy), "--dry-run", "--json", str(work / "erm.json")]))
        found[path.stem] = [Event(cut["start"], cut["end"], "uh", 1) for cut in json.loads(runs[-1].output)["cuts"]]
    return found, Run(sum(run.seconds for run in runs), max(run.megabytes for run in runs), "")


def row(recordings: Sequence[Recording], found: Found, run: Run) -> list[object]:
    spontaneous: Counter[str] = Counter()
    read: Counter[str] = Counter()
    for recording in recordings:
        tally = Comparison(recording.spans, found.get(recording.path.stem, [])).tally(
            recording.duration, recording.written
        )
        (read if recording.source == READ_SPEECH else spontaneous).update(tally)
    scores = figures(spontaneous) if spontaneous else {}
    speed = sum(recording.duration for recording in recordings) / run.seconds
    false = figures(read)["false/h"] if read else "-"
    return [
        *(scores.get(name, "-") for name in FIGURES),
        false,
        f"{run.seconds:.2f}",
        f"{speed:.1f}",
        round(run.megabytes),
    ]


def main() -> None:
    names = [*OPTIONS, PROMPTED, FROM_TRANSCRIPT]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for the recordings' names")
    parser.add_argument("--methods", nargs="*", choices=names, default=names)
    parser.add_argument("--erm", help="the command that runs erm with Whisper small")
    args = parser.parse_args()
    recordings = [
        recording
        for recording in read_corpus(args.corpus).in_split(args.split)
        if any(map(recording.path.match, args.only))
    ]
    paths, words = [str(recording.path) for recording in recordings], args.work / "words"
    words.mkdir(parents=True, exist_ok=True)

    detect = [sys.executable, "-m", "fillerdet", "detect", *paths, "--format", "csv"]
    commands = {name: detect + options.split() for name, options in OPTIONS.items()}
    commands[PROMPTED] = [
        sys.executable,
        "-m",
        "experiments.benchmarks.prompted_whisper",
        *paths,
        "--words",
        str(words),
    ]
    commands[FROM_TRANSCRIPT] = [*detect, "--transcript", str(words)]
    rows = [[name, *row(recordings, *from_csv(commands[name]))] for name in args.methods]
    if args.erm:
        rows.append(["erm", *row(recordings, *from_erm(args.erm, paths, args.work))])
    print(aligned([["", *FIGURES, "read false/h", "seconds", "x real time", "MB"], *rows]))


if __name__ == "__main__":
    main()
