"""Checking the options of a plan, which `cut`, `edit` and `review` share."""

import math
from dataclasses import replace
from numbers import Real

from fillerdet.conversation.conversation import Conversation
from fillerdet.core.clock import format_time
from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval, gaps, intersection
from fillerdet.cutting.plan.edits import CutOptions
from fillerdet.cutting.stretches import Stretches, stretches_in


def checked_options(
    threshold: float | None, force: bool, max_pause: float | None, protect: Stretches, remove: Stretches
) -> CutOptions:
    if max_pause is not None and not (isinstance(max_pause, Real) and max_pause > 0):
        raise FillerdetError("--max-pause is a number of seconds above 0")
    protected, stretches = stretches_in(protect, "--protect"), stretches_in(remove, "--remove")
    for clash in intersection(stretches, protected):
        until = format_time(clash.end) if math.isfinite(clash.end) else "the end"
        raise FillerdetError(f"--protect and --remove both cover {format_time(clash.start)} to {until}; change one")
    return CutOptions(True, threshold, force, max_pause, protected, stretches)


def within(options: CutOptions, conversation: Conversation) -> CutOptions:
    duration = conversation.duration
    for stretch in (stretch for stretch in (*options.stretches, *options.protected) if stretch.start >= duration):
        raise FillerdetError(
            f"the stretch from {format_time(stretch.start)} lies past the end, at {format_time(duration)}"
        )
    stretches = [Interval(start, min(end, duration)) for start, end in options.stretches]
    if not gaps(stretches, Interval(0, duration)):
        raise FillerdetError("--remove leaves nothing of the recording")
    return replace(options, stretches=stretches)
