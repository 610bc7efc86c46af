"""The options of a cut, and the plan that comes out. The dry run, the review page and every writer read this plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval, union
from fillerdet.core.media import MediaInfo
from fillerdet.formats.escaping import rounded_down

REMOVED, MUTED, KEPT = "removed", "muted", "kept"
# The labels of edits that are not events: a shortened pause, and a stretch that the user named.
PAUSE_LABEL, OWN_LABEL = "pause", "stretch"
FADE_SECONDS = 0.012
# `edit` shortens a longer pause to this.
EDITING_PAUSE_SECONDS = 2.0


class Reason(StrEnum):
    """Why an event is not removed. Each value is the text that users see."""

    PROTECTED = "in a protected or rejected stretch"
    LOW_CONFIDENCE = "confidence only {confidence:.2f}"
    TOO_LONG = "too long for a filler"
    NO_CLEAN_EDGE = "no clean place to cut"
    MUSIC = "over music"
    OTHER_SPEAKER = "another speaker has sound there"
    MUSIC_ON_OTHER_TRACK = "another track has music there"
    BLEED = "heard through another speaker's microphone"

    def text(self, event: Event) -> str:
        return self.format(confidence=rounded_down(event.confidence))


@dataclass(frozen=True)
class CutOptions:
    """The options of `cut` that affect the plan.

    remove: take time out. If it is false, events are only muted.
    protected, stretches: the intervals of `--protect` and of `--remove`.
    whole_tracks: never mute only some channels of a file, which a timeline cannot express.
    """

    remove: bool = True
    threshold: float | None = None
    force: bool = False
    max_pause: float | None = None
    protected: Sequence[Interval] = ()
    stretches: Sequence[Interval] = ()
    whole_tracks: bool = False


@dataclass(frozen=True, order=True)
class Edit(Interval):
    """What happens to one event or pause. `action` is removed, muted or kept; `reason` says why it is not removed."""

    label: str
    action: str
    reason: str = ""
    file: str = ""
    confidence: float | None = field(default=None, compare=False)
    speaker: str | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False)
    cause: Reason | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Mute(Interval):
    """An interval to fill with room tone from the interval `tone`. `channels` count through the track's streams."""

    tone: Interval
    channels: tuple[int, ...]


@dataclass(frozen=True)
class Verdict:
    """The decision on one event.

    mutes: the mute of each track that needs one, by the track's index.
    is_alone: nothing else sounds at the same time, so the time can be removed from all tracks.
    is_splice: the edit joins the two takes of a repeat, so exactly this interval goes and no pause is left.
    """

    edit: Edit
    mutes: Mapping[int, Mute] = field(default_factory=dict)
    is_alone: bool = False
    is_splice: bool = False


@dataclass(frozen=True)
class EditPlan:
    """Everything that is needed to render one conversation's cut. Times are seconds in the source.

    media, mutes: one item for each track.
    edits: a row for each event, shortened pause and named stretch, in order of time.
    protected: the intervals that the user protected or rejected.
    cleared: the intervals in which no track has sound left after muting.
    removed: the intervals to take out of all tracks.
    spare: the pauses into which a timeline may widen a cut, to reach a whole video frame. Only with `whole_tracks`.
    """

    media: list[MediaInfo]
    options: CutOptions
    verdicts: dict[Event, Verdict]
    edits: list[Edit]
    mutes: list[list[Mute]]
    protected: list[Interval]
    cleared: list[Interval]
    removed: list[Interval]
    spare: list[Interval]

    @property
    def silenced(self) -> list[Interval]:
        """The intervals that are removed, or muted on any track."""
        return union([*self.removed, *(mute for listed in self.mutes for mute in listed)])
