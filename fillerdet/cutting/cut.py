"""The `cut` function: detect the events, plan the edits, and render them."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from fillerdet.audio.finding import as_paths, distinct_names
from fillerdet.conversation.speech import words_of
from fillerdet.core.errors import FillerdetError, OnError, passed_to, reraise
from fillerdet.cutting.captions import Captions, Subtitles
from fillerdet.cutting.options import checked_options, within
from fillerdet.cutting.plan.edits import EDITING_PAUSE_SECONDS
from fillerdet.cutting.plan.planner import Planner
from fillerdet.cutting.render.media import container_for
from fillerdet.cutting.render.writer import TIMELINE_SUFFIXES, CutWriter
from fillerdet.cutting.result import CutResult
from fillerdet.cutting.stretches import Stretches
from fillerdet.detection.detector import Detector
from fillerdet.detection.recordings import Recordings
from fillerdet.detection.transcribing import check_understood, editing_detector
from fillerdet.formats.output import is_folder
from fillerdet.formats.timelines.timecode import timeline_options
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath, check_can_write, check_free, check_not_input
from fillerdet.runtime.progress import OnNote, OnProgress, ignore


def cut(
    audio: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    events: StrPath | Detection | Iterable[StrPath | Detection] = (),
    mode: str = "remove",
    threshold: float | None = None,
    force: bool = False,
    conversation: bool | None = None,
    max_pause: float | None = None,
    protect: Stretches = (),
    remove: Stretches = (),
    captions: StrPath | Iterable[StrPath] = (),
    dry_run: bool = False,
    fps: str | float | None = None,
    timecode: str | None = None,
    overwrite: bool = False,
    editing: bool = False,
    on_progress: OnProgress = ignore,
    on_note: OnNote = ignore,
    on_error: OnError = reraise,
    **detection: Any,
) -> CutResult:
    """Take the fillers out of a recording, the tracks of a conversation, or each recording in a folder.

    output: a media file, a folder for several, or a project: .rpp, .edl, .fcpxml, .xml or .otio.
    events: detections, results, reviews or label files. By default they are detected, and a review's decisions apply.
    mode: "remove", or "mute" to put room tone in, so that nothing moves.
    threshold: the least confidence to cut unreviewed. By default the model's strict one.
    force: cut over music and over a file's other channels too.
    conversation: whether several files are tracks of one. By default their sound tells.
    max_pause: shorten every pause to so many seconds.
    protect, remove: stretches to leave alone, and to cut too: (start, end) pairs, "1:00-1:30", or label files.
    captions: subtitles, transcripts or label files to move with the cuts. They are written beside the output.
    dry_run: plan, and write nothing.
    editing: recognise the words, cut `edit`'s labels, and write captions. `edit` sets it.
    on_error: takes the error of a recording that fails, so that the others are still cut. By default it is raised.
    detection: `labels`, `model`, `method`, `transcript`, `recogniser`, `listener` and `speakers`, as for `detect`.
    """
    if mode not in ("remove", "mute") or not (output or dry_run):
        raise FillerdetError("cut needs an output, unless it is a dry run, and its mode is remove or mute")
    if max_pause is not None and mode == "mute":
        raise FillerdetError("--max-pause shortens pauses, and muting moves nothing")
    detector = editing_detector(detection) if editing else Detector.from_options(detection)
    detector.stores_words &= not dry_run
    detector.list_down_to(threshold)
    together = True if force and conversation is None and not any(map(os.path.isdir, as_paths(audio))) else conversation
    failed: list[FillerdetError] = []

    def fail(error: FillerdetError) -> None:
        failed.append(error)
        on_error(error)

    recordings = Recordings(
        audio,
        detector,
        events=events,
        conversation=together,
        output=output,
        is_for_cutting=True,
        on_note=on_note,
        on_error=fail,
    )
    recordings.check_are_files("cut")
    is_timeline = (
        bool(output) and Path(output or "").suffix.lower() in TIMELINE_SUFFIXES and not os.path.isdir(output or "")
    )
    options = replace(
        checked_options(threshold, force, max_pause, protect, remove), remove=mode == "remove", whole_tracks=is_timeline
    )
    targets = output_files(recordings, output, is_timeline) if output else {}
    followers = Captions(as_paths(captions), targets)
    subtitles = Subtitles(output, targets, followers.targets) if editing and output else None
    expected = subtitles.expected(recordings.together) if subtitles else []
    inputs = [
        *recordings.inputs,
        *as_paths(captions),
        *(name for name in (*protect, *remove) if isinstance(name, str | os.PathLike)),
    ]
    for target in () if dry_run else (*targets.values(), *followers.targets, *expected):
        check_not_input(target, inputs)
        check_free(target, overwrite)

    writer = CutWriter(targets, followers, timeline_options(fps, timecode), overwrite, on_progress)
    result = CutResult(mode)
    for target in () if dry_run or not editing else targets.values():
        check_can_write(target)
    for group in recordings.conversations(on_progress):
        if failed and recordings.together is not False:
            break  # The track that failed would no longer fit the others.
        if len(group.tracks) < len(recordings.paths) and not result.time_maps:
            check_may_part(is_timeline, bool(captions or options.protected or options.stretches))
            each = "one by one, as they are not" if len(group.tracks) == 1 else "in groups, as not all are"
            on_note(f"These are cut {each} tracks of one conversation; if they are, add --conversation")
        with passed_to(fail):
            if not any(track.media.damage for track in group.tracks):  # Its cut would silently lack a part.
                spoken = {}
                if editing:
                    check_understood(group)
                if subtitles and (srt := subtitles.target_of([track.path for track in group.tracks])):
                    check_not_input(srt, inputs)
                    spoken[srt] = words_of(group)
                writer.write(Planner(group, within(options, group)).plan(), result, dry_run, spoken)
    return result


def edit(
    audio: StrPath | Iterable[StrPath], output: StrPath | None = None, *, max_pause: float | None = None, **options: Any
) -> CutResult:
    """Make a finished episode and its captions from a raw recording. It needs the `asr` extra.

    This is `cut` with the recogniser on, and it takes all of `cut`'s options. Fillers, repeats and cut-off words go.
    The captions are written beside the output and named like it, and the words are stored beside the recording.

    labels: what to cut as well, such as "marker", "repair" and "retake". With "uh" or "um" it is the whole list.
    max_pause: shorten every pause to so many seconds, by default 2. `math.inf` leaves them.
    """
    if max_pause is None and options.get("mode") != "mute":
        max_pause = EDITING_PAUSE_SECONDS
    return cut(audio, output, max_pause=max_pause, editing=True, **options)


def check_may_part(is_timeline: bool, has_times: bool) -> None:
    if is_timeline or has_times:
        needs = "one timeline" if is_timeline else "the same captions and stretches"
        raise FillerdetError(
            f"these are not tracks of one conversation, so they cannot share {needs}; cut each by itself, "
            "or add --conversation"
        )


def output_files(recordings: Recordings, output: StrPath, is_timeline: bool) -> dict[str, Path]:
    paths = recordings.paths
    if is_timeline:
        return dict.fromkeys(paths, Path(output))
    if is_folder(output, len(paths) + recordings.has_folder):
        return {
            path: Path(output, name + Path(path).suffix)
            for name, path in zip(distinct_names(paths), paths, strict=True)
        }
    if len(paths) > 1:
        raise FillerdetError(f"{output}: {len(paths)} recordings need a folder, or a timeline such as .fcpxml")
    container_for(Path(output))
    return dict.fromkeys(paths, Path(output))
