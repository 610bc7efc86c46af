"""Writing one conversation's cut: its media or its timeline, and its captions. All the files or none."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fillerdet.core.files import replacing
from fillerdet.core.progress import OnProgress
from fillerdet.editing.captions import Captions
from fillerdet.editing.plan import Planner
from fillerdet.editing.render import Rendering, picture_times
from fillerdet.editing.result import CutResult
from fillerdet.editing.sequence import reaper_project, timeline_edit
from fillerdet.editing.timemap import TimeMap, on_frames
from fillerdet.formats.edl import RESOLVE_START_HOUR
from fillerdet.formats.timecode import TimelineOptions, timeline_for
from fillerdet.formats.writers import EDIT_WRITERS

TIMELINE_SUFFIXES = (*EDIT_WRITERS, ".rpp")


@dataclass
class CutWriter:
    """`targets` has each recording's file."""

    targets: Mapping[str, Path]
    captions: Captions
    timeline: TimelineOptions
    overwrite: bool
    on_progress: OnProgress

    def write(self, planner: Planner, result: CutResult, dry_run: bool = False) -> None:
        """Adds what it did to `result`."""
        plan, tracks = planner.plan(), planner.conversation.tracks
        media, notes = [track.detection for track in tracks], list[str]()
        targets = [self.targets[track.path] for track in tracks if self.targets]
        suffix, texts = targets[0].suffix.lower() if targets else "", {}
        lead = next((recording for recording in media if recording.video), media[0])
        if suffix in EDIT_WRITERS:
            timeline = timeline_for(lead, self.timeline, RESOLVE_START_HOUR if suffix == ".edl" else 0)
            edit, times = timeline_edit(planner, plan, timeline)
            texts[targets[0]] = EDIT_WRITERS[suffix](edit)
            if not (lead.video or self.timeline.fps):
                notes.append(f"No video, so the timeline has {timeline.rate} frames a second; see --fps")
        else:
            times = TimeMap(on_frames(plan.removed, picture_times(media)))
            texts |= {targets[0]: reaper_project(media, plan, times)} if suffix == ".rpp" else {}
        texts |= self.captions.moved(
            times, plan.edits, planner.conversation.duration, lambda: timeline_for(lead, self.timeline).start_seconds
        )

        with ExitStack() as files:
            for target, text in () if dry_run else texts.items():
                files.enter_context(replacing(target, self.overwrite)).write(text.encode("utf-8", "surrogateescape"))
            for recording, mutes, target in (
                () if dry_run or suffix in TIMELINE_SUFFIXES else zip(media, plan.mutes, targets, strict=True)
            ):
                rendering = Rendering(recording, mutes, times, target)
                rendering.write(
                    files.enter_context(replacing(target, self.overwrite)),
                    partial(self.on_progress, f"writing {target.name}"),
                )
                notes += [f"{target}: {note}" for note in rendering.notes]
        result.add(plan.edits, (track.path for track in tracks), times)
        result.outputs += [] if dry_run else list(dict.fromkeys([*targets, *texts]))
        result.notes += notes
