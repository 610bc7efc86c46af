"""Writing one conversation's plan as media or a timeline, with its captions. Either all files are written, or none."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fillerdet.core.words import Word
from fillerdet.cutting.captions import Captions
from fillerdet.cutting.cut_words import captions_text
from fillerdet.cutting.plan.edits import EditPlan
from fillerdet.cutting.render.media import Rendering, video_frame_times
from fillerdet.cutting.render.timelines import reaper_project, timeline_edit
from fillerdet.cutting.result import CutResult
from fillerdet.cutting.time_map import TimeMap, on_frames
from fillerdet.formats.timelines.edl import RESOLVE_START_HOUR
from fillerdet.formats.timelines.timecode import TimelineOptions, timeline_for
from fillerdet.formats.writers import EDIT_WRITERS
from fillerdet.runtime.files import replacing
from fillerdet.runtime.progress import OnProgress

TIMELINE_SUFFIXES = (*EDIT_WRITERS, ".rpp")


@dataclass
class CutWriter:
    """Renders plans to files. `targets` maps each recording's path to its output."""

    targets: Mapping[str, Path]
    captions: Captions
    timeline: TimelineOptions
    overwrite: bool
    on_progress: OnProgress

    def write(
        self,
        plan: EditPlan,
        result: CutResult,
        dry_run: bool = False,
        spoken: Mapping[Path, Sequence[Word]] | None = None,
    ) -> None:
        """Render the plan, and add its edits, outputs and notes to `result`. A dry run writes no file.

        `spoken` has the words of which to write captions, by the path of their SRT file.
        """
        paths = [media.path or "the audio" for media in plan.media]
        targets = [self.targets[path] for path in paths if self.targets]
        suffix = targets[0].suffix.lower() if targets else ""
        lead = next((media for media in plan.media if media.video), plan.media[0])
        texts, notes = {}, []
        if suffix in EDIT_WRITERS:
            timeline = timeline_for(lead, self.timeline, RESOLVE_START_HOUR if suffix == ".edl" else 0)
            edit, times = timeline_edit(plan, timeline)
            texts[targets[0]] = EDIT_WRITERS[suffix](edit)
            if not (lead.video or self.timeline.fps):
                notes.append(f"No video, so the timeline has {timeline.rate} frames a second; see --fps")
        else:
            times = TimeMap(on_frames(plan.removed, video_frame_times(plan.media)))
            texts |= {targets[0]: reaper_project(plan, times)} if suffix == ".rpp" else {}
        duration = max(media.duration for media in plan.media)
        texts |= self.captions.moved(
            times, plan.edits, duration, lambda: timeline_for(lead, self.timeline).start_seconds
        )
        texts |= {target: captions_text(words, plan, times) for target, words in (spoken or {}).items()}
        if not dry_run:
            notes += self.write_files(plan, times, texts, [] if suffix in TIMELINE_SUFFIXES else targets)
            result.outputs += list(dict.fromkeys([*targets, *texts]))
        result.add(plan.edits, paths, times)
        result.seconds += duration
        result.notes += notes

    def write_files(
        self, plan: EditPlan, times: TimeMap, texts: Mapping[Path, str], recordings: Sequence[Path]
    ) -> list[str]:
        """Write the texts, and each track to its path in `recordings`. Returns notes on what was not carried over."""
        notes = []
        with ExitStack() as files:
            for target, text in texts.items():
                files.enter_context(replacing(target, self.overwrite)).write(text.encode("utf-8", "surrogateescape"))
            for media, mutes, target in zip(plan.media, plan.mutes, recordings, strict=False):
                rendering = Rendering(media, mutes, times, target)
                file = files.enter_context(replacing(target, self.overwrite))
                rendering.write(file, partial(self.on_progress, f"writing {target.name}"))
                notes += [f"{target}: {note}" for note in rendering.notes]
        return notes
