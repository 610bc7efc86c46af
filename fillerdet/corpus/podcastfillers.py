"""The PodcastFillers data set (Zhu, Caceres and Salamon 2022), as it is downloaded."""

from collections.abc import Sequence
from pathlib import Path

from fillerdet.core.labels import MAYBE, NONVERBAL, SPEECH, UNSURE
from fillerdet.corpus.manifest import Manifest
from fillerdet.corpus.types import Annotation
from fillerdet.formats.labels.audio_finder import AudioFinder
from fillerdet.formats.labels.marks import ReadingLog
from fillerdet.formats.table import Table

TABLE_NAME = "podcastfillers.csv"
LICENCE_NOTE = "PodcastFillers' labels are for non-commercial research only, and so is a model trained on them"


def preference(episode: Path) -> tuple[bool, int]:
    return episode.suffix.lower() != ".wav", len(str(episode))


def podcastfillers_annotations(table: Table, media: Sequence[Path], log: ReadingLog) -> list[Annotation]:
    """Read the data set's table. Only candidate events were annotated, so the rest of each episode is unlabelled."""
    log.note(LICENCE_NOTE, "")
    # Each episode may be there several times: as downloaded, as WAV, and as its own script writes it again.
    episodes = sorted(
        (path for path in media if not any(part.startswith("clip_") for part in path.parts[-4:-1])), key=preference
    )
    manifest = Manifest(AudioFinder(list({path.stem: path for path in reversed(episodes)}.values())), log)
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
