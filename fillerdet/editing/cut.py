"""A whole cut: plan it, write it, and say what went."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fillerdet.core.clock import format_time
from fillerdet.core.events import Detection, Event
from fillerdet.core.files import replacing, write_whole
from fillerdet.core.labels import FILLERS
from fillerdet.editing.plan import Track, TrackPlan, plan_tracks, removable, removals
from fillerdet.editing.render import Rendering, time_map
from fillerdet.editing.sequence import as_edit
from fillerdet.formats.edl import RESOLVE_START_HOUR
from fillerdet.formats.escaping import one_line
from fillerdet.formats.timecode import TimelineOptions, timeline_for
from fillerdet.formats.writers import EDIT_WRITERS


@dataclass
class Cut:
    """`doubtful` has, for each track, the events that were too uncertain to plan."""

    tracks: Sequence[Track]
    doubtful: Sequence[Sequence[Event]]
    remove: bool

    def __post_init__(self) -> None:
        self.plans = plan_tracks(self.tracks)

    def write_media(self, targets: Sequence[Path], meter: Callable[[str, float], None]) -> list[str]:
        """All the files or none. Returns lines that say what was done."""
        times = time_map(removals(self.plans) if self.remove else [], self.plans)
        notes = []
        with ExitStack() as files:
            for plan, target in zip(self.plans, targets, strict=True):
                rendering = Rendering(plan, times, target)
                rendering.write(files.enter_context(replacing(target)), partial(meter, f"writing {target.name}"))
                notes += [one_line(f"{target}: {note}") for note in rendering.notes]
        return notes + self.account(times.seconds_removed)

    def write_timeline(self, target: Path, options: TimelineOptions) -> list[str]:
        video = next((track.profile.video for track in self.tracks if track.profile.video), None)
        start_hour = RESOLVE_START_HOUR if target.suffix.lower() == ".edl" else 0
        timeline = timeline_for(Detection(None, 0, (), video=video), options, start_hour)
        edit = as_edit(self.plans, timeline, self.remove)
        write_whole(target, EDIT_WRITERS[target.suffix.lower()](edit).encode())
        notes = (
            []
            if video or options.fps
            else [f"No video, so the timeline has {timeline.rate} frames a second; see --fps"]
        )
        return notes + self.account(float((edit.uncut_frames - edit.frames) / timeline.rate))

    def account(self, seconds_removed: float) -> list[str]:
        lines = []
        for plan, doubtful in zip(self.plans, self.doubtful, strict=True):
            kept = sorted([*plan.kept, *((event, f"confidence only {event.confidence:.2f}") for event in doubtful)])
            lines += [one_line(f"Kept in {plan.track.path}:")] if kept else []
            lines += [one_line(f"  {format_time(event.start)}  {event.label}  {reason}") for event, reason in kept]
        kept_count = sum(map(len, self.doubtful)) + sum(len(plan.kept) for plan in self.plans)
        done = [event for plan in self.plans for event in plan.done]
        noun = ("filler" if all(event.label in (*FILLERS, "filler") for event in done) else "sound") + "s" * (
            len(done) != 1
        )
        if self.remove:
            crowded = sum(len(plan.mutes) for plan in self.plans) - len(removable(self.plans))
            outcome = f"Cut {len(done)} {noun}, {seconds_removed:.1f} s shorter"
            outcome += f"; {crowded} only muted, as another track has sound there" if crowded else ""
        else:
            outcome = f"Muted {len(done)} {noun}, {sum(map(muted_seconds, self.plans)):.1f} s"
        return [*lines, outcome + (f"; kept {kept_count}." if kept_count else ".")]


def muted_seconds(plan: TrackPlan) -> float:
    return sum(mute.end - mute.start for mute in plan.mutes)
