"""Folders of clips, each folder named for its class."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.media import MediaFile
from fillerdet.core.clock import FRAME_SAMPLES, FRAME_SECONDS
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, SPEECH, group_of
from fillerdet.corpus.types import Annotation
from fillerdet.formats.labels.marks import Mark, Omission, ReadingLog
from fillerdet.language.vocabulary import Vocabulary

AUDIBLE_DECIBELS = 27
LONGEST_FILLER_SECONDS = 3


def clip_annotations(root: Path, media: Sequence[Path], vocabulary: Vocabulary, log: ReadingLog) -> list[Annotation]:
    """Return an annotation for each clip, labelled by its folder. It is empty if no folder is named for a class."""
    names = {
        path: next((name for name in reversed(path.parent.relative_to(root).parts) if vocabulary.meaning(name)), None)
        for path in media
    }
    if not any(name and vocabulary.meaning(name) != SPEECH for name in names.values()):
        return []
    annotations = []
    for path, name in names.items():
        if name is None:
            log.note(Omission.FOLDER, path.parent.name)
            continue
        meaning = vocabulary.meaning(name) or ""
        try:
            marks = [] if meaning == SPEECH else [Mark(*audible_extent(path), name, str(path))]
        except FillerdetError as error:
            log.problems.append(str(error))
            continue
        if marks and group_of(meaning) == FILLER_GROUP and marks[0].end - marks[0].start > LONGEST_FILLER_SECONDS:
            log.note(f"Clips too long for one filler (over {LONGEST_FILLER_SECONDS} s), left out", path)
        else:
            annotations.append(Annotation(path=path, marks=marks))
    return annotations


def audible_extent(path: Path) -> tuple[float, float]:
    """Return the start and end of a clip in seconds, without its leading and trailing silence."""
    with MediaFile(path) as media:
        samples = np.concatenate([mixdown(block) for block in media.blocks()])
    power = np.resize(samples, (max(1, len(samples) // FRAME_SAMPLES), FRAME_SAMPLES)).var(axis=1)
    audible = np.flatnonzero(power >= power.max() * 10 ** (-AUDIBLE_DECIBELS / 10))
    return float(audible[0] * FRAME_SECONDS), float((audible[-1] + 1) * FRAME_SECONDS)
