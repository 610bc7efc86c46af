"""Measure `edit` beside erm and Whisper, and `transcribe --clean` beside Whisper, on the same interviews.

    python -m experiments.benchmarks.episode CORPUS WORK --split test [--only '*GAS0004*'] [--erm 'erm --model FOLDER']

Each time and peak is of whole processes that start with no stored words. It needs GNU time. `lost_words` has the
method for the words, and `default_cut` that for the fillers.
"""

import argparse
import csv
import json
import shlex
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import soundfile

import fillerdet
from experiments.benchmarks.cutting import clicks, joins_of
from experiments.benchmarks.default_cut import tally
from experiments.benchmarks.lost_words import fluent, lost_words, matched, plain_words
from experiments.benchmarks.processes import Run, timed
from experiments.tables import read_spans
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import REPEAT
from fillerdet.corpus.reader import read_corpus
from fillerdet.formats.escaping import aligned
from fillerdet.formats.stored.words import words_path

FILLERDET = [sys.executable, "-m", "fillerdet"]
WHISPER = [sys.executable, "-m", "experiments.benchmarks.prompted_whisper"]

# Takes a recording and where to write its edit. Returns the run, what it cut, and further counts.
Editor = Callable[[Path, Path], tuple[Run, list[Interval], dict[str, int]]]


def by_edit(source: Path, target: Path) -> tuple[Run, list[Interval], dict[str, int]]:
    words_path(source).unlink(missing_ok=True)
    run = timed([*FILLERDET, "edit", str(source), "-o", str(target), "--overwrite"])
    result = fillerdet.edit(source, dry_run=True)
    cut, kept = (sum(edit.label == REPEAT for edit in edits) for edits in (result.edits, result.kept))
    joins = joins_of(result)
    counts = {"repeats": cut + kept, "repeats cut": cut, "joins": len(joins)}
    return run, list(result.edits), counts | {"clicks": clicks(soundfile.read(target)[0], joins)}


def by_whisper(source: Path, target: Path) -> tuple[Run, list[Interval], dict[str, int]]:
    """Cut out the fillers that prompted Whisper writes, at its own times."""
    run = timed([*WHISPER, str(source)])
    cuts = [Interval(float(row["start"]), float(row["end"])) for row in csv.DictReader(run.output.splitlines())]
    fillerdet.cut(source, target, remove=[cut for cut in cuts if cut.duration > 0], threshold=1, overwrite=True)
    return run, cuts, {}


def by_erm(command: str) -> Editor:
    def edit(source: Path, target: Path) -> tuple[Run, list[Interval], dict[str, int]]:
        listed = target.with_suffix(".json")
        run = timed([*shlex.split(command), str(source), "-o", str(target), "--json", str(listed)])
        return run, [Interval(cut["start"], cut["end"]) for cut in json.loads(listed.read_bytes())["cuts"]], {}

    return edit


def transcript_errors(transcript: str, text: str) -> dict[str, int]:
    """Count the fluent words that a text lacks or has wrong, and the fillers and repeated words that it still has."""
    reference, words = fluent(plain_words(transcript)), plain_words(text)
    errors = len(reference) - len(matched(reference, words))
    return {"words": len(reference), "errors": errors, "disfluent": len(words) - len(fluent(words))}


def unprompted_whisper(source: Path) -> str:
    timed([*WHISPER, str(source), "--unprompted", "--words", str(source.parent)])
    return " ".join(word["word"] for word in json.loads(source.with_suffix(".json").read_bytes())["words"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--only", default="interview-*", help="a pattern for the recordings' names")
    parser.add_argument("--erm", help="the command that runs erm")
    parser.add_argument("--whisper", action="store_true", help="run Whisper small too, prompted and unprompted")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    editors: dict[str, Editor] = {"edit": by_edit}
    editors |= ({"erm": by_erm(args.erm)} if args.erm else {}) | ({"whisper": by_whisper} if args.whisper else {})
    transcripts = {
        Path(file).stem: spans[0].label for file, spans in read_spans(args.corpus / "transcripts.csv").items()
    }
    edits, texts = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for recording in (own for own in read_corpus(args.corpus).in_split(args.split) if own.path.match(args.only)):
        source, transcript = args.work / f"{recording.path.stem}.wav", transcripts[recording.path.stem]
        if not source.exists():
            soundfile.write(source, *soundfile.read(recording.path))
        for name, editor in editors.items():
            run, cuts, counts = editor(source, target := source.with_stem(f"{source.stem}-{name}"))
            gone = tally(recording.spans, cuts)
            edits[name].update(
                counts | lost_words(transcript, source, target), fillers=gone["fillers"], gone=gone["gone"]
            )
            edits[name].update(seconds=round(run.seconds), audio=round(recording.duration))
            edits[name]["MB"] = max(edits[name]["MB"], round(run.megabytes))
        clean = timed([*FILLERDET, "transcribe", str(source), "--clean"]).output
        texts["transcribe --clean"].update(transcript_errors(transcript, clean))
        if args.whisper:
            texts["whisper"].update(transcript_errors(transcript, unprompted_whisper(source)))
    for table in (edits, texts):
        columns = list(next(iter(table.values())))
        print(
            aligned([["", *columns], *([name, *(row.get(key, "") for key in columns)] for name, row in table.items())])
        )


if __name__ == "__main__":
    main()
