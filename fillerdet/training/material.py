"""From a corpus to what training reads: decoded takes with their targets, and background sounds."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from fillerdet.audio.scratch import STORED_TYPE
from fillerdet.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.corpus import Corpus, Recording
from fillerdet.corpus.layouts import BACKGROUND_FOLDER
from fillerdet.errors import FillerdetError
from fillerdet.media_files import media_under
from fillerdet.parallel import core_count, threaded_map
from fillerdet.training.crops import Take
from fillerdet.training.plan import Plan
from fillerdet.training.scene import Scene
from fillerdet.training.store import Clip, stored_clip
from fillerdet.training.targets import frame_targets

Meter = Callable[[str, float], None]

BACKGROUND_KINDS = ("noise", "music", "rooms")
# Enough to choose weights and thresholds on. More would take the time from training.
MOST_HELD_OUT_HOURS = 4


def held_out_sample(recordings: Sequence[Recording], labels: Sequence[str]) -> list[Recording]:
    """Evenly spread over the recordings, with at least one that has events."""
    hours = sum(each.duration for each in recordings) / 3600
    ordered = sorted(recordings, key=lambda each: not any(span.label in labels for span in each.spans))
    return ordered[:: int(np.ceil(hours / MOST_HELD_OUT_HOURS)) or 1]


def clips_of(paths: Sequence[Path], plan: Plan, meter: Meter) -> list[Clip]:
    clips = []
    for clip in threaded_map(lambda path: stored_clip(path, plan.run_folder / "audio"), paths, core_count()):
        clips.append(clip)
        meter("decoding", len(clips) / len(paths))
    return clips


def check_space(recordings: Sequence[Recording], plan: Plan) -> None:
    seconds = sum({each.path.resolve(): each.duration for each in recordings}.values())
    stored = sum(path.stat().st_size for path in plan.run_folder.glob("audio/[!.]*"))
    needed = seconds * SAMPLE_RATE * STORED_TYPE.itemsize - stored
    if needed > shutil.disk_usage(plan.output).free:
        raise FillerdetError(f"{plan.output}: the decoded audio needs {needed / 1e9:.1f} GB more than is stored here")


def takes_of(
    recordings: Sequence[Recording], marked: Sequence[str], labels: Sequence[str], plan: Plan, meter: Meter
) -> list[Take]:
    """`marked` are those of the model's `labels` that the corpus marks."""
    check_space(recordings, plan)
    unmarked = [label for label in labels if label not in marked]
    takes = []
    for recording, clip in zip(recordings, clips_of([each.path for each in recordings], plan, meter), strict=True):
        targets = frame_targets(recording.spans, -(-clip.samples // FRAME_SAMPLES), labels, unmarked)
        teacher = plan.teacher and plan.teacher / f"{recording.path.stem}.npy"
        takes.append(Take(recording, clip, targets, teacher if teacher and teacher.exists() else None))
    return takes


def scene_of(corpus: Corpus, plan: Plan, meter: Meter) -> Scene:
    folders = [(plan.background or corpus.folder / BACKGROUND_FOLDER) / kind for kind in BACKGROUND_KINDS]
    found = [media_under(folder) if folder.is_dir() else [] for folder in folders]
    if plan.background and not any(found):
        raise FillerdetError(f"{plan.background}: has no audio in folders named {', '.join(BACKGROUND_KINDS)}")
    return Scene(*(clips_of(paths, plan, meter) for paths in found))
