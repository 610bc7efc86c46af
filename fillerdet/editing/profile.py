"""What planning a cut needs to know of a recording's sound, gathered in one pass."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.media import each_stream
from fillerdet.core.clock import HOP_SAMPLES, SAMPLE_RATE
from fillerdet.core.events import Video
from fillerdet.core.parallel import threaded_map
from fillerdet.crnn.features import hann

HOP_SECONDS = HOP_SAMPLES / SAMPLE_RATE
# Long enough to resolve a chord's notes, short enough to fit in a pause.
SLICE_HOPS = 12
SLICE_SAMPLES = SLICE_HOPS * HOP_SAMPLES
NOTE_BINS, BINS_A_BAND = slice(24, 504), 16
PEAK_OVER_BAND = 12
SILENT_DECIBELS = -130


@dataclass(frozen=True)
class Profile:
    """`lanes` has each channel's decibels in each hop. `tonality` is each slice's share of power in notes."""

    lanes: np.ndarray
    tonality: np.ndarray
    duration: float
    video: Video | None = None

    def level(self, first: int, stop: int) -> np.ndarray:
        """Of the loudest channel."""
        return self.lanes[:, max(0, first) : stop].max(axis=0)


def to_hops(seconds: float) -> int:
    return round(seconds / HOP_SECONDS)


def whole_slices(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The same samples, in blocks that end on a slice. Only the last may not."""
    rest = None
    for block in blocks:
        joined = block if rest is None else np.concatenate([rest, block], axis=1)
        whole, rest = np.split(joined, [joined.shape[1] - joined.shape[1] % SLICE_SAMPLES], axis=1)
        yield whole
    if rest is not None:
        yield rest


def tonality(samples: np.ndarray) -> np.ndarray:
    spectrum = (
        np.abs(np.fft.rfft(samples.reshape(-1, SLICE_SAMPLES) * hann(SLICE_SAMPLES), norm="forward")[:, NOTE_BINS]) ** 2
    )
    bands = spectrum.reshape(len(spectrum), -1, BINS_A_BAND) + np.float32(1e-20)
    typical = np.exp(np.log(bands).mean(axis=2, keepdims=True))
    return (bands * (bands > PEAK_OVER_BAND * typical)).sum(axis=(1, 2)) / bands.sum(axis=(1, 2))


def measured(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """The power in each hop, the tonality of each slice, and the number of samples."""
    padded = np.pad(block, ((0, 0), (0, -block.shape[1] % SLICE_SAMPLES)), "reflect")
    return padded.reshape(len(block), -1, HOP_SAMPLES).var(axis=2), tonality(mixdown(padded)), block.shape[1]


def profile_of_blocks(blocks: Iterable[np.ndarray]) -> Profile:
    filled = (block for block in whole_slices(blocks) if block.size)
    powers, tonalities, lengths = zip(*threaded_map(measured, filled, threads=2), strict=True)
    samples = sum(lengths)
    power = np.concatenate(powers, axis=1)[:, : -(-samples // HOP_SAMPLES)]
    # A low voice's pulses are further apart than one hop.
    power[:, 1:-1] = (power[:, :-2] + 2 * power[:, 1:-1] + power[:, 2:]) / 4
    lanes = 10 * np.log10(power + np.float32(10 ** (SILENT_DECIBELS / 10)))
    return Profile(lanes, np.concatenate(tonalities), samples / SAMPLE_RATE)


def profile_of(path: str) -> Profile:
    """Over all audio streams. A damaged file is refused, as its cut would silently lack a part."""
    parts = []
    with closing(each_stream(path, None)) as streams:
        for media in streams:
            parts.append(profile_of_blocks(media.blocks()))
            if media.damage:
                raise media.error(media.damage)
            video = media.video
    longest = max(parts, key=lambda part: part.duration)
    hops = longest.lanes.shape[1]
    lanes = [
        np.pad(part.lanes, ((0, 0), (0, hops - part.lanes.shape[1])), constant_values=SILENT_DECIBELS) for part in parts
    ]
    # What lies under the voice is heard in the stream that is least quiet between words.
    bed = max(parts, key=lambda part: float(np.percentile(part.lanes.max(axis=0), 10))).tonality
    return Profile(np.concatenate(lanes), np.pad(bed, (0, len(longest.tonality) - len(bed))), longest.duration, video)
