"""The rules that stop an event from being removed. Each tests a `Site`, and is listed with its `Reason`."""

from collections.abc import Callable, Sequence

from fillerdet.core.events import LEAST_CUT_THRESHOLD
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.cutting.plan.edits import Reason
from fillerdet.cutting.plan.music import has_music
from fillerdet.cutting.plan.site import Site

LONGEST_FILLER_SECONDS = 4

Rules = Sequence[tuple[Reason, Callable[[Site], bool]]]


def is_protected(site: Site) -> bool:
    return site.is_protected


def has_low_confidence(site: Site) -> bool:
    if site.is_accepted:
        return False
    if site.options.threshold is None:
        if site.event.is_harmless_to_cut(site.words):
            return False
        return site.event.is_doubtful(site.conversation.tracks[site.event.origin.found_on].cut_thresholds)
    return site.event.confidence < site.options.threshold


def is_too_long(site: Site) -> bool:
    is_filler = group_of(site.event.label) == FILLER_GROUP
    return is_filler and site.event.duration > LONGEST_FILLER_SECONDS and not site.is_insisted


def has_no_clean_edge(site: Site) -> bool:
    return site.edges() is None


def is_over_own_music(site: Site) -> bool:
    return not site.is_insisted and site.has_music()


def has_other_speaker(site: Site) -> bool:
    return bool(site.voices())


def is_over_other_music(site: Site) -> bool:
    every_channel = range(len(site.conversation.track_of))
    if site.is_insisted or len(site.channels) == len(every_channel):
        return False
    return has_music(site.conversation, every_channel, site.event.middle)


# If one of these holds, the event stays. The first gives the reason, and the cheap ones come first.
KEEP_RULES: Rules = (
    (Reason.PROTECTED, is_protected),
    (Reason.LOW_CONFIDENCE, has_low_confidence),
    (Reason.TOO_LONG, is_too_long),
    (Reason.NO_CLEAN_EDGE, has_no_clean_edge),
    (Reason.MUSIC, is_over_own_music),
)
# If one of these holds, no time can be removed. The event is muted on its own channels if that is safe.
MUTE_RULES: Rules = (
    (Reason.OTHER_SPEAKER, has_other_speaker),
    (Reason.MUSIC_ON_OTHER_TRACK, is_over_other_music),
)


def first_reason(rules: Rules, site: Site) -> Reason | None:
    return next((reason for reason, holds in rules if holds(site)), None)


def channels_to_mute(site: Site) -> list[int]:
    """Return the channels on which the event can be muted without harm to another voice. There may be none."""
    voices, on_track = set(site.voices()), set(site.track_channels)
    has_one_microphone = len(site.conversation.microphones_of(site.track)) < 2
    is_whole = site.options.force or (voices and not voices & on_track and has_one_microphone)
    muted = on_track if is_whole else set(site.channels)
    # A word mixed with another speaker's bleed can be detected as a filler, so under a voice we need more confidence.
    is_doubtful = (
        site.event.confidence < LEAST_CUT_THRESHOLD and site.options.threshold is None and not site.is_insisted
    )
    if voices & muted or (voices and (site.event.origin.is_contested or is_doubtful)):
        return []
    is_possible = muted == on_track if site.options.whole_tracks else muted <= on_track
    return sorted(muted) if is_possible else []
