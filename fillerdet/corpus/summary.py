"""Summarising a corpus, for the user to check before training."""

from collections import Counter

from fillerdet.core.labels import FILLER_GROUP, LOOKALIKE, UNSURE
from fillerdet.corpus.types import DEV, TEST, TRAIN, Corpus
from fillerdet.formats.escaping import aligned, one_line
from fillerdet.formats.labels.marks import Omission

EXAMPLES = 8
NOT_UNDERSTOOD = (Omission.UNKNOWN_LABEL, Omission.POSSIBLE_WORD, Omission.FOLDER)


def summarise(corpus: Corpus) -> str:
    used = {span.label for recording in corpus.recordings for span in recording.spans}
    labels = [*corpus.labels, *(label for label in (FILLER_GROUP, LOOKALIKE, UNSURE) if label in used)]
    rows: list[list[object]] = [["split", "recordings", "hours", "speakers", *labels]]
    for split in dict.fromkeys([TRAIN, DEV, TEST, *(recording.split for recording in corpus.recordings)]):
        if recordings := corpus.in_split(split):
            counts = Counter(span.label for recording in recordings for span in recording.spans)
            speakers = len({speaker for recording in recordings for speaker in recording.speakers}) or "not given"
            hours = sum(recording.duration for recording in recordings) / 3600
            rows.append(
                [split or "not given", len(recordings), f"{hours:.2f}", speakers, *(counts[label] for label in labels)]
            )
    return "\n".join([aligned(rows), *note_lines(corpus)])


def note_lines(corpus: Corpus) -> list[str]:
    lines = []
    for topic, counts in corpus.notes.items():
        # Every label that was not understood is shown. Long lists of files are cut short.
        shown = counts.most_common(None if topic in NOT_UNDERSTOOD else EXAMPLES)
        examples = ", ".join(f"{example} ({count})" if count > 1 else example for example, count in shown)
        more = f" and {len(counts) - len(shown)} more" if len(counts) > len(shown) else ""
        lines.append(one_line(f"{topic}: {examples}{more}" if examples else topic))
    return lines
