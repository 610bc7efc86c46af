"""From a corpus to what training reads: decoded recordings with their targets, and background sounds."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fillerdet.audio.finding import media_under
from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.layouts import BACKGROUND_FOLDER
from fillerdet.corpus.types import Corpus, Recording
from fillerdet.runtime.parallel import core_count, threaded_map
from fillerdet.runtime.progress import OnProgress
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.fillers.augmentation.background import Scene
from fillerdet.training.fillers.data.cache import STORED_TYPE, Clip, stored_clip
from fillerdet.training.fillers.data.crops import TrainingRecording
from fillerdet.training.fillers.targets import frame_targets

BACKGROUND_KINDS = ("noise", "music", "rooms")
# Enough to choose weights and thresholds on. More would take the time from training.
MOST_HELD_OUT_HOURS = 4


def held_out_sample(recordings: Sequence[Recording], labels: Sequence[str]) -> list[Recording]:
    """Evenly spread over the recordings, with at least one that has events."""
    hours = sum(recording.duration for recording in recordings) / 3600
    ordered = sorted(recordings, key=lambda recording: not any(span.label in labels for span in recording.spans))
    return ordered[:: int(np.ceil(hours / MOST_HELD_OUT_HOURS)) or 1]


def clips_of(paths: Sequence[Path], settings: TrainingSettings, on_progress: OnProgress) -> list[Clip]:
    clips = []
    for clip in threaded_map(lambda path: stored_clip(path, settings.run_folder / "audio"), paths, core_count()):
        clips.append(clip)
        on_progress("decoding", len(clips) / len(paths))
    return clips


def check_space(recordings: Sequence[Recording], settings: TrainingSettings) -> None:
    seconds = sum({recording.path.resolve(): recording.duration for recording in recordings}.values())
    stored = sum(path.stat().st_size for path in settings.run_folder.glob("audio/[!.]*"))
    needed = seconds * SAMPLE_RATE * STORED_TYPE.itemsize - stored
    if needed > shutil.disk_usage(settings.output).free:
        raise FillerdetError(
            f"{settings.output}: the decoded audio needs {needed / 1e9:.1f} GB more than is stored here"
        )


def training_recordings(
    recordings: Sequence[Recording],
    marked: Sequence[str],
    labels: Sequence[str],
    settings: TrainingSettings,
    on_progress: OnProgress,
) -> list[TrainingRecording]:
    """`marked` are those of the model's `labels` that the corpus marks."""
    check_space(recordings, settings)
    unmarked = [label for label in labels if label not in marked]
    clips = clips_of([recording.path for recording in recordings], settings, on_progress)
    return [
        TrainingRecording(
            recording, clip, frame_targets(recording.spans, -(-clip.samples // FRAME_SAMPLES), labels, unmarked)
        )
        for recording, clip in zip(recordings, clips, strict=True)
    ]


def scene_of(corpus: Corpus, settings: TrainingSettings, on_progress: OnProgress) -> Scene:
    folders = [(settings.background or corpus.folder / BACKGROUND_FOLDER) / kind for kind in BACKGROUND_KINDS]
    found = [media_under(folder) if folder.is_dir() else [] for folder in folders]
    if settings.background and not any(found):
        raise FillerdetError(f"{settings.background}: has no audio in folders named {', '.join(BACKGROUND_KINDS)}")
    return Scene(*(clips_of(paths, settings, on_progress) for paths in found))
