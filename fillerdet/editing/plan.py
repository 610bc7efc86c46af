"""From fillers to edits. Each filler is muted on its own track; then time is taken out of all tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fillerdet.detection import Event
from fillerdet.editing.profile import Profile
from fillerdet.editing.surroundings import Surroundings

Stretch = tuple[float, float]

FADE_SECONDS = 0.012
# Less quiet than this around a filler means that it stood inside a phrase.
PHRASE_BREAK_SECONDS = 0.1
PAUSE_BETWEEN_PHRASES, PAUSE_IN_A_PHRASE = 0.25, 0.05


class Target(NamedTuple):
    """An event to cut. One that a person has heard and accepted is cut whatever lies under it."""

    event: Event
    accepted: bool = False


class Track(NamedTuple):
    path: str
    profile: Profile
    targets: Sequence[Target]


@dataclass(frozen=True)
class Mute:
    """`tone` is where to take room tone from. `alone` is whether the other tracks are quiet meanwhile."""

    start: float
    end: float
    tone: Stretch
    quiet_before: float
    quiet_after: float
    alone: bool


@dataclass
class TrackPlan:
    """`kept` holds each event that stays, with the reason."""

    track: Track
    mutes: list[Mute] = field(default_factory=list)
    done: list[Event] = field(default_factory=list)
    kept: list[tuple[Event, str]] = field(default_factory=list)


def plan_tracks(tracks: Sequence[Track]) -> list[TrackPlan]:
    return [plan_track(track, [other for other in tracks if other is not track]) for track in tracks]


def plan_track(track: Track, others: Sequence[Track]) -> TrackPlan:
    plan = TrackPlan(track)
    other_fillers = [[(event.start, event.end) for event, _ in other.targets] for other in others]
    for event, accepted in sorted(track.targets):
        around = Surroundings(track.profile, event.start, event.end)
        if not accepted and around.has_music():
            plan.kept.append((event, "over music"))
        elif not accepted and around.holds_another_voice(track.profile):
            plan.kept.append((event, "another channel has sound of its own"))
        else:
            start, end = around.edges()
            # An echo of this filler on another track is no voice. That track's own filler is judged later.
            crowded = any(
                around.holds_another_voice(
                    other.profile, [each for each in fillers if each[0] < end and start < each[1]]
                )
                for other, fillers in zip(others, other_fillers, strict=True)
            )
            add_mute(plan.mutes, Mute(start, end, around.room_tone(), *around.pauses(start, end), alone=not crowded))
            plan.done.append(event)
    return plan


def add_mute(mutes: list[Mute], mute: Mute) -> None:
    """Joins those that are too close to fade between."""
    while mutes and mute.start < mutes[-1].end + 2 * FADE_SECONDS:
        earlier = mutes.pop()
        start, end = min(earlier.start, mute.start), max(earlier.end, mute.end)
        mute = replace(
            mute, start=start, end=end, quiet_before=earlier.quiet_before, alone=earlier.alone and mute.alone
        )
    mutes.append(mute)


def removals(plans: Sequence[TrackPlan]) -> list[Stretch]:
    """The time to take out: each muted span, but for what makes up a natural pause."""
    stretches = []
    for mute in removable(plans):
        quiet = mute.quiet_before + mute.quiet_after
        pause = PAUSE_BETWEEN_PHRASES if quiet >= PHRASE_BREAK_SECONDS else PAUSE_IN_A_PHRASE
        left = max(0, pause - quiet) / 2
        stretches.append((mute.start + left, mute.end - left))
    return merged([(start, end) for start, end in stretches if end - start > 2 * FADE_SECONDS])


def removable(plans: Sequence[TrackPlan]) -> list[Mute]:
    """Those under which no other track has speech, or a filler that has to stay."""
    found = []
    for plan in plans:
        staying = [event for other in plans if other is not plan for event, _ in other.kept]
        found += [
            mute
            for mute in plan.mutes
            if mute.alone and not any(each.start < mute.end and mute.start < each.end for each in staying)
        ]
    return found


def merged(stretches: Sequence[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in sorted(stretches):
        if joined and start < joined[-1][1] + FADE_SECONDS:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
