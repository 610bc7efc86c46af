"""From fillers to edits. Each filler is muted on its own track; then time is taken out of all tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval, overlapping, union
from fillerdet.core.labels import Span
from fillerdet.editing.profile import Profile
from fillerdet.editing.surroundings import Surroundings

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
    tone: Interval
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
    targets = sorted(track.targets)
    spans = [Span(event.start, event.end, event.label) for event, _ in targets]
    elsewhere = [(other.profile, fillers_over(spans, [event for event, _ in other.targets])) for other in others]
    for number, (event, accepted) in enumerate(targets):
        around = Surroundings(track.profile, event.start, event.end)
        meanwhile = [(profile, stretches[number]) for profile, stretches in elsewhere]
        # Where this microphone only overheard it, the speaker's own track decides.
        at_source = [fillers for profile, fillers in meanwhile if around.is_echo_of(profile)]
        if not accepted and at_source and not any(at_source):
            plan.kept.append((event, "only an echo of another track"))
        elif not accepted and around.has_music():
            plan.kept.append((event, "over music"))
        elif not accepted and around.holds_another_voice(track.profile):
            plan.kept.append((event, "another channel has sound of its own"))
        else:
            start, end = around.edges()
            alone = not any(around.holds_another_voice(*each) for each in meanwhile)
            add_mute(plan.mutes, Mute(start, end, Interval(*around.room_tone()), *around.pauses(start, end), alone))
            plan.done += [] if any(at_source) else [event]
    return plan


def fillers_over(spans: Sequence[Span], events: Sequence[Event]) -> list[list[Interval]]:
    """For each span, where the events lie that overlap it."""
    ordered = sorted(events)
    return [[Interval(ordered[at].start, ordered[at].end) for at in each] for each in overlapping(spans, ordered)]


def add_mute(mutes: list[Mute], mute: Mute) -> None:
    """Joins those that are too close to fade between."""
    while mutes and mute.start < mutes[-1].end + 2 * FADE_SECONDS:
        earlier = mutes.pop()
        start, end = min(earlier.start, mute.start), max(earlier.end, mute.end)
        mute = replace(
            mute, start=start, end=end, quiet_before=earlier.quiet_before, alone=earlier.alone and mute.alone
        )
    mutes.append(mute)


def removals(plans: Sequence[TrackPlan]) -> list[Interval]:
    """The time to take out: each muted span, but for what makes up a natural pause."""
    stretches = []
    for mute in removable(plans):
        quiet = mute.quiet_before + mute.quiet_after
        pause = PAUSE_BETWEEN_PHRASES if quiet >= PHRASE_BREAK_SECONDS else PAUSE_IN_A_PHRASE
        left = max(0, pause - quiet) / 2
        stretches.append((mute.start + left, mute.end - left))
    return union([Interval(start, end) for start, end in stretches if end - start > 2 * FADE_SECONDS], FADE_SECONDS)


def removable(plans: Sequence[TrackPlan]) -> list[Mute]:
    """Those under which no other track has speech, or a filler that has to stay."""
    found = []
    for plan in plans:
        staying = [event for other in plans if other is not plan for event, _ in other.kept]
        under = fillers_over([Span(mute.start, mute.end, "") for mute in plan.mutes], staying)
        found += [mute for mute, fillers in zip(plan.mutes, under, strict=True) if mute.alone and not fillers]
    return found
