"""Check `nonverbal` against what did not come from our rule: transcribers' tags, words, and clips of coughs.

python -m experiments.benchmarks.nonverbal CORPUS --split test
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from experiments.recipes.fillers.nonverbal import TAG
from experiments.tables import read_rows, read_spans
from fillerdet import Event, Model, detect
from fillerdet.core.labels import NONVERBAL, Span
from fillerdet.evaluation.scoring import RULES, Comparison, fitting


def touched(spans: Sequence[Span], events: Sequence[Event]) -> list[bool]:
    return [bool(indices) for indices in fitting(spans, events, RULES["overlap"])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--model")
    args = parser.parse_args()
    model = Model(args.model)
    words, utterances, marked = (read_spans(args.corpus / f"{name}.csv") for name in ("words", "transcripts", "events"))

    outcomes: dict[str, Counter[bool]] = defaultdict(Counter)
    for row in read_rows(args.corpus / "recordings.csv"):
        file = row["file"]
        if row["split"] != args.split or not words[file]:
            continue
        found = detect(args.corpus / file, labels="all", model=model).events
        events = [event for event in found if event.label == NONVERBAL]
        outcomes["words"].update(touched(words[file], events))
        if row["source"] == "phone":
            for utterance, heard in zip(utterances[file], touched(utterances[file], events), strict=True):
                outcomes["tagged utterances" if TAG.search(utterance.label) else "untagged utterances"][heard] += 1
            comparison = Comparison(marked[file], found)
            false = [comparison.found[index] for index in sorted(comparison.outcome("overlap")[1])]
            tagged = [utterance for utterance in utterances[file] if TAG.search(utterance.label)]
            outcomes["tagged utterances, by false fillers"].update(touched(tagged, false))
    voices = args.corpus.parent / "voices"
    clips = read_rows(voices / "clips.csv")
    for row in read_rows(voices / "raw.csv"):
        if row["split"] == args.split and ("cough" in row["file"] or "breath" in row["file"]):
            own = [Span(float(clip["start"]), float(clip["end"]), "") for clip in clips if clip["file"] == row["file"]]
            found = detect(voices / row["file"], labels="all", model=model).events
            for name, is_filler in {"nonverbal": False, "fillers": True}.items():
                events = [event for event in found if (event.label != NONVERBAL) == is_filler]
                outcomes[f"clips of coughs and breaths, by {name}"].update(touched(own, events))
    for name, counts in sorted(outcomes.items()):
        print(f"{name}: {counts[True]} of {counts.total()} overlap a span ({counts[True] / counts.total():.1%})")


if __name__ == "__main__":
    main()
