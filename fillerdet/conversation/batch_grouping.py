"""Finding the conversations in a batch of recordings, without holding them all or comparing all pairs."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from fillerdet.audio.levels import LevelMeter
from fillerdet.audio.media import MediaFile, stated_seconds
from fillerdet.conversation.grouping import MOST_TRACKS, Activity
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.runtime.parallel import core_count, threaded_map

SHORTEST_SECONDS, SAME_SECONDS, LEAST_LENGTH_RATIO = 10, 0.1, 0.5
# Files of different lengths are read to their ends only if they have bleed in their first seconds.
OPENING_SECONDS = 90


def activity_of(path: str, seconds: float | None = None) -> Activity | None:
    with suppress(FillerdetError), MediaFile(path) as media:
        meter, read = LevelMeter(), 0
        for block in meter.measured(media.blocks()):
            read += block.shape[1]
            if seconds and read > seconds * SAMPLE_RATE:
                break
        return Activity(meter.levels()) if read > SAMPLE_RATE else None
    return None


def conversations_among(paths: Sequence[str]) -> list[list[str]]:
    """Group the paths, in the order of each group's first. A file is compared with those nearest to it in length."""
    lengths = {path: seconds for path in paths if (seconds := stated_seconds(path)) >= SHORTEST_SECONDS}
    ordered = sorted(lengths, key=lengths.__getitem__)
    whole = lru_cache(2 * MOST_TRACKS)(activity_of)

    def opening(at: int) -> Activity | None:
        path, neighbours = ordered[at], [*ordered[max(0, at - 1) : at], *ordered[at + 1 : at + 2]]
        if any(abs(lengths[path] - lengths[other]) <= SAME_SECONDS for other in neighbours):
            return whole(path)
        is_alike = any(
            LEAST_LENGTH_RATIO < lengths[path] / lengths[other] < 1 / LEAST_LENGTH_RATIO for other in neighbours
        )
        return activity_of(path, OPENING_SECONDS) if is_alike else None

    groups = {path: [path] for path in paths}
    recent: deque[tuple[str, Activity]] = deque(maxlen=MOST_TRACKS - 1)
    for path, ours in zip(ordered, threaded_map(opening, range(len(ordered)), core_count()), strict=True):
        if not ours:
            continue
        for other, theirs in recent:
            has_same_length = lengths[path] - lengths[other] <= SAME_SECONDS
            joined = groups[other] + groups[path]
            if path in groups[other] or len(joined) > MOST_TRACKS or not (has_same_length or ours.overhears(theirs)):
                continue
            first, second = whole(path), whole(other)
            if first and second and first.is_surely_beside(second, has_same_length):
                groups |= dict.fromkeys(joined, joined)
        recent.append((path, ours))
    by_leader: dict[str, list[str]] = {}
    for path in paths:
        by_leader.setdefault(groups[path][0], []).append(path)
    return list(by_leader.values())
