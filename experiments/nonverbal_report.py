"""Check `nonverbal` against what did not come from our rule: transcribers' tags, and words.

python -m experiments.nonverbal_report CORPUS --split test
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from experiments.nonverbal import TAG
from experiments.tables import read_rows, read_spans
from fillerdet import Event, Model, detect
from fillerdet.labels import NONVERBAL, Span
from fillerdet.scoring import RULES, fitting


def touched(spans: Sequence[Span], events: Sequence[Event]) -> list[bool]:
    return [bool(indices) for indices in fitting(spans, events, RULES["overlap"])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--model")
    args = parser.parse_args()
    model = Model(args.model)
    words, utterances = (read_spans(args.corpus / f"{name}.csv") for name in ("words", "transcripts"))

    outcomes: dict[str, Counter[bool]] = defaultdict(Counter)
    for row in read_rows(args.corpus / "recordings.csv"):
        file = row["file"]
        if row["split"] != args.split or not words[file]:
            continue
        events = detect(args.corpus / file, labels=NONVERBAL, model=model).events
        outcomes["words"].update(touched(words[file], events))
        if row["source"] == "phone":
            for utterance, heard in zip(utterances[file], touched(utterances[file], events), strict=True):
                outcomes["tagged utterances" if TAG.search(utterance.label) else "untagged utterances"][heard] += 1
    for name, counts in sorted(outcomes.items()):
        print(f"{name}: {counts[True]} of {counts.total()} overlap a span ({counts[True] / counts.total():.1%})")


if __name__ == "__main__":
    main()
