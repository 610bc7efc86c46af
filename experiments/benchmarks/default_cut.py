"""Measure the share of fillers that a default cut removes, and the share of its cuts that are right.

    python -m experiments.benchmarks.default_cut CORPUS... --split test [--method crnn] [--edit]

A reference filler is gone if half of it, or 0.3 s, is removed or muted. A cut is right if it touches a reference
filler, and is not counted if its middle lies in a span labelled `unsure`.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import fillerdet
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import FILLER_GROUP, FILLERS, UNSURE, Span, group_of
from fillerdet.corpus.reader import read_corpus
from fillerdet.formats.escaping import aligned

ENOUGH_SECONDS = 0.3


def tally(spans: Sequence[Span], cuts: Sequence[Interval]) -> Counter[str]:
    fillers = [span for span in spans if group_of(span.label) == FILLER_GROUP]
    covered = [sum(max(0, filler.overlap(cut)) for cut in cuts) for filler in fillers]
    misses = [cut for cut in cuts if not any(cut.overlap(filler) > 0 for filler in fillers)]
    return Counter(
        fillers=len(fillers),
        gone=sum(part >= min(whole.duration / 2, ENOUGH_SECONDS) for part, whole in zip(covered, fillers, strict=True)),
        right=len(cuts) - len(misses),
        wrong=sum(not any(span.label == UNSURE and span.holds(cut.middle) for span in spans) for cut in misses),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--method")
    parser.add_argument("--edit", action="store_true", help="measure `edit`; its cuts of words count only for gone")
    args = parser.parse_args()
    model, totals = fillerdet.Model(), defaultdict[str, Counter[str]](Counter)
    for corpus in args.corpora:
        for recording in read_corpus(corpus).in_split(args.split):
            try:
                result = fillerdet.cut(recording.path, dry_run=True, model=model, method=args.method, editing=args.edit)
            except fillerdet.FillerdetError as error:
                print(error)
                result = fillerdet.CutResult()
            counts = tally(recording.spans, [edit for edit in result.edits if edit.label in FILLERS])
            counts["gone"] = tally(recording.spans, result.edits)["gone"]
            totals[recording.source].update(counts)
            totals[recording.source]["over music"] += sum(edit.reason == "over music" for edit in result.kept)
    rows = [
        [
            source,
            counts["fillers"],
            f"{counts['gone'] / max(1, counts['fillers']):.3f}",
            f"{counts['right'] / max(1, counts['right'] + counts['wrong']):.3f}",
            counts["wrong"],
            counts["over music"],
        ]
        for source, counts in totals.items()
    ]
    print(aligned([["", "fillers", "gone", "right", "wrong cuts", "kept for music"], *rows]))


if __name__ == "__main__":
    main()
