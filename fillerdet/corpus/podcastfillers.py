"""The PodcastFillers data set (Zhu, Caceres and Salamon 2022), as it is downloaded."""

from collections.abc import Sequence
from pathlib import Path

from fillerdet.core.labels import MAYBE, NONVERBAL, SPEECH, UNSURE
from fillerdet.corpus.finder import AudioFinder
from fillerdet.corpus.manifest import Manifest
from fillerdet.corpus.types import Annotation
from fillerdet.formats.marks import ReadingLog
from fillerdet.formats.table import Table

TABLE_NAME = "podcastfillers.csv"
LICENCE_NOTE = "PodcastFillers' labels are for non-commercial research only, and so is a model trained on them"


def podcastfillers_annotations(table: Table, media: Sequence[Path], log: ReadingLog) -> list[Annotation]:
    """Only candidates were annotated, so the rest of each episode is unlabelled."""
    log.note(LICENCE_NOTE, "")
    manifest = Manifest(AudioFinder([path for path in media if "clip_wav" not in path.parts]), log)
    # "None" holds whatever fits no consolidated class: "like", "you know", noise, overlapping talk.
    meanings = {"words": SPEECH, "music": SPEECH, "none": MAYBE + NONVERBAL}
    for _, cells in table.rows:
        label = cells.get("label", "")
        overlapping = cells.get("detail", "").lower() in ("overlap", "other")
        cells["label"] = UNSURE if overlapping else meanings.get(label.lower(), label)
    manifest.add_events(table)
    for annotation in manifest.annotations.values():
        annotation.exhaustive = False
    return list(manifest.annotations.values())
