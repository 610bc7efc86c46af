"""Applying mutes and removals to streaming samples. Samples away from an edit are not changed."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np

from fillerdet.cutting.plan.edits import FADE_SECONDS, Mute
from fillerdet.cutting.time_map import TimeMap

BLOCK_SAMPLES = 1 << 16


class SampleBuffer:
    """Random access to a stream of (samples, channels) blocks, back to the position last given to `let_go`."""

    def __init__(self, blocks: Iterable[np.ndarray], channels: int) -> None:
        self.blocks, self.channels = iter(blocks), channels
        self.held: deque[tuple[int, np.ndarray]] = deque()
        self.reached = 0

    def read(self, start: int, stop: int) -> np.ndarray:
        """Return a copy of the samples from `start` to `stop`, or fewer if the stream ends first."""
        while self.reached < stop and (block := next(self.blocks, None)) is not None:
            self.held.append((self.reached, block))
            self.reached += len(block)
        pieces = [
            block[max(0, start - at) : stop - at] for at, block in self.held if at < stop and start < at + len(block)
        ]
        return np.concatenate(pieces) if pieces else np.zeros((0, self.channels))

    def let_go(self, before: int) -> None:
        while self.held and self.held[0][0] + len(self.held[0][1]) <= before:
            self.held.popleft()


def rising(positions: np.ndarray, length: int) -> np.ndarray:
    """Return a raised-cosine fade from 0 to 1 over `length` samples, as (positions, 1).

    A crossfade with it cannot clip.
    """
    return (0.5 - 0.5 * np.cos(np.pi * ((positions + 0.5) / length).clip(0, 1)))[:, None]


class Splicer:
    def __init__(self, blocks: Iterable[np.ndarray], rate: int, channels: int, mutes: Sequence[Mute]) -> None:
        self.buffer, self.rate = SampleBuffer(blocks, channels), rate
        self.half_fade = max(1, round(FADE_SECONDS * rate / 2))
        self.mutes = [
            (
                round(mute.start * rate) - self.half_fade,
                round(mute.end * rate) + self.half_fade,
                round(mute.tone.start * rate),
                round(mute.tone.end * rate),
                np.isin(np.arange(channels), mute.channels),
            )
            for mute in mutes
        ]
        self.mute_stops = list(accumulate((stop for _, stop, *_ in self.mutes), max))
        self.memory = max((stop - tone for _, stop, tone, *_ in self.mutes), default=0)

    def muted(self, start: int, stop: int) -> np.ndarray:
        self.buffer.let_go(start - max(0, self.memory) - 2 * self.half_fade)
        samples = self.buffer.read(start, stop)
        index = bisect_right(self.mute_stops, start)
        while index < len(self.mutes) and self.mutes[index][0] < start + len(samples):
            first, last, tone_start, tone_stop, is_muted = self.mutes[index]
            positions = np.arange(max(first, start), min(last, start + len(samples)))
            tone = self.buffer.read(tone_start, tone_stop)
            # Played back and forth, the tone has no seam.
            loop = np.concatenate([tone, tone[::-1]]) if len(tone) else np.zeros((1, self.buffer.channels))
            share = rising(np.minimum(positions - first, last - 1 - positions), 2 * self.half_fade) * is_muted
            samples[positions - start] += share * (loop[(positions - first) % len(loop)] - samples[positions - start])
            index += 1
        return samples

    def run(self, start: int, stop: int | None) -> Iterator[np.ndarray]:
        while stop is None or start < stop:
            samples = self.muted(start, start + BLOCK_SAMPLES if stop is None else min(stop, start + BLOCK_SAMPLES))
            if not len(samples):
                return
            yield samples
            start += len(samples)

    def spliced(self, times: TimeMap) -> Iterator[np.ndarray]:
        position = 0
        for start, stop in times.in_samples(self.rate):
            lead = min(self.half_fade, max(0, start - position))
            yield from self.run(position, start - lead)
            leaving = self.muted(start - lead, start + self.half_fade)
            coming = self.muted(stop - lead, stop + self.half_fade)
            # Where the recording ends inside the cut, there is nothing to fade to.
            joined = leaving[: max(lead, len(coming))]
            joined[: len(coming)] += rising(np.arange(len(coming)), lead + self.half_fade) * (
                coming - joined[: len(coming)]
            )
            yield joined
            position = stop + self.half_fade
        yield from self.run(position, None)
