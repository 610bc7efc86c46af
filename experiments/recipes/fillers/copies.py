"""Write augmented copies of parts of `train`: with synthetic sounds inserted, sped up, or degraded.

Most voices here never hesitate, laugh or say "mm-hmm", and those that do hesitate slowly and pause.
A copy notes where each frame came from, so that it has whatever labels its origin gets.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import librosa
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy import ndimage, signal

from experiments.recipes.fillers import vocoder
from experiments.recipes.fillers.encode import HEARD
from experiments.recipes.fillers.nonverbal import periodicity
from experiments.recipes.fillers.work import COPIES, ORIGINALS, Item, Work, work_from_arguments
from experiments.tables import read_words
from fillerdet.core.clock import FRAME_SAMPLES, FRAME_SECONDS, SAMPLE_RATE, to_frames
from fillerdet.core.labels import FILLERS, NONVERBAL, Span
from fillerdet.core.masks import runs
from fillerdet.training.fillers.augmentation.background import Backgrounds, log_uniform, resampled

GRAFTED, ALONE, SLOWED, HURRIED, DEGRADED = "grafted", "alone", "slowed", "hurried", "degraded"
# How many copies of each kind each source gives.
COUNTS = {
    GRAFTED: {"read": 90, "phone": 50, "reader": 80, "parliament": 50, "story": 80, "counting": 30, "interview": 30},
    ALONE: {"read": 25, "reader": 25, "story": 15, "counting": 25},
    SLOWED: {"sound": 70},
    HURRIED: {"interview": 200},
    DEGRADED: {"interview": 100, "phone": 60, "parliament": 160, "story": 100, "reader": 40, "sound": 20},
}
HOST_FRAMES, STEADY_FRAMES, STRONGEST_FEATURES = to_frames(13), 3, 128
# Other languages hesitate on "eh" and "ah".
WORDS_WITH = {"eh": "chest head yes left else ever", "ah": "lot not cough on off"}
VOWEL_SHARES = {"uh": 0.5, "eh": 0.35, "ah": 0.15}
FADE_SAMPLES = 80


class Piece(NamedTuple):
    samples: np.ndarray
    frames: np.ndarray
    label: str | None = None


@dataclass
class Host:
    """An excerpt of one recording, from frame `first`, into which sounds are inserted."""

    item: Item
    first: int
    samples: np.ndarray
    heard: np.ndarray

    def __post_init__(self) -> None:
        self.level = self.samples.reshape(-1, FRAME_SAMPLES).std(axis=1)
        self.loud = np.percentile(self.level, 90)
        self.voiced = (periodicity(self.samples, len(self.level)) > 0.6) & (self.level > self.loud / 5)
        self.quiet = self.level < max(self.loud / 10, 1.5 * np.percentile(self.level, 5))
        self.fillers = np.zeros(len(self.level), bool)
        for start, end, label in self.item.spans:
            if label in FILLERS:
                self.fillers[max(0, to_frames(start) - self.first) : max(0, to_frames(end) - self.first)] = True

    def piece(self, first: int, stop: int) -> Piece:
        return Piece(self.samples[first * FRAME_SAMPLES : stop * FRAME_SAMPLES], self.first + np.arange(first, stop))

    def room_tone(self, random: Generator, frames: int) -> np.ndarray:
        quietest = self.samples.reshape(-1, FRAME_SAMPLES)[np.argsort(self.level)[:15]]
        spectra = librosa.stft(quietest.ravel(), n_fft=FRAME_SAMPLES, hop_length=FRAME_SAMPLES, center=False)
        spectrum = np.sqrt((np.abs(spectra) ** 2).mean(axis=1))
        noise = signal.fftconvolve(
            random.normal(size=frames * FRAME_SAMPLES), np.fft.fftshift(np.fft.irfft(spectrum)), "same"
        )
        return (noise * quietest.std() / (noise.std() + 1e-12)).astype(np.float32)

    def like(self, random: Generator, sound: np.ndarray) -> vocoder.Analysis:
        """Choose a steady part of the excerpt whose teacher features are among the closest to `sound`."""
        likeness = self.heard @ sound / (np.linalg.norm(self.heard, axis=1) + 1e-6)
        steady = sliding_window_view(np.where(self.voiced, likeness, -np.inf), STEADY_FRAMES)[4:-4].min(axis=1)
        first = int(random.choice(np.argsort(-steady)[:4]))
        return middle_of(self.piece(first, first + STEADY_FRAMES + 8).samples)


def middle_of(samples: np.ndarray) -> vocoder.Analysis:
    margin = 4 * vocoder.STEPS_A_FRAME
    return vocoder.Analysis(*(track[margin:-margin] for track in vocoder.analysed(samples)))


def heard_in(work: Work, name: str, first: int, stop: int) -> np.ndarray:
    rows = work.read_array(HEARD, name)[first:stop, :STRONGEST_FEATURES].astype(np.float32)
    return rows - rows.mean(axis=0)


def typical_sounds(work: Work, interviews: Sequence[Item]) -> dict[str, np.ndarray]:
    """Return the teacher's mean feature vector for each vowel, and for the "m" of "um"."""
    examples: dict[str, list[np.ndarray]] = defaultdict(list)
    words = read_words(work.data / "corpus")
    for item in interviews:
        level = work.read_audio(item.name).reshape(-1, FRAME_SAMPLES).std(axis=1)
        heard = heard_in(work, item.name, 0, len(level))
        for first, stop, label in ((to_frames(start), to_frames(end), label) for start, end, label in item.spans):
            examples["uh"] += [*heard[first + 1 : first + 6]] if label in FILLERS else []
            examples["m"] += [*heard[stop - 6 : stop - 2]] if label == "um" else []
        for word, (vowel, spellings) in product(words[item.name][:-1], WORDS_WITH.items()):
            if word.text in spellings.split():
                examples[vowel].append(heard[to_frames(word.start) + level[to_frames(word.start) :][:10].argmax()])
    return {name: np.mean(rows, axis=0) for name, rows in examples.items()}


class Grafter:
    def __init__(self, work: Work, items: Sequence[Item], random: Generator) -> None:
        self.work, self.random = work, random
        self.sounds = typical_sounds(work, [item for item in items if item.source == "interview"][::3])
        self.real = [(item.name, span) for item in items if item.source == "sound" for span in item.spans]
        self.real = [
            (name, span) for name, span in self.real if span.label == NONVERBAL and 0.15 < span.end - span.start < 2
        ]
        # Those who count also hold an "a", which most of them say as in "made".
        self.held = [
            analysis
            for item in items
            if item.name.startswith("sound-vowel-a")
            for samples in [work.read_audio(item.name)]
            for first in range(0, len(samples) - SAMPLE_RATE, SAMPLE_RATE)
            if (analysis := middle_of(samples[first : first + SAMPLE_RATE // 2])).pitch.all()
        ]

    def sound(self, host: Host, is_filler: bool) -> Piece | None:
        random = self.random
        if not is_filler and random.random() < 0.15:
            name, span = self.real[random.integers(len(self.real))]
            samples = self.work.read_audio(name, to_frames(span.start), to_frames(span.end - span.start))
            label = NONVERBAL
            samples = samples / (samples.std() + 1e-9)
        else:
            vowel = host.like(random, self.sounds[random.choice([*VOWEL_SHARES], p=[*VOWEL_SHARES.values()])])
            nasal = host.like(random, self.sounds["m"])
            pitches = np.concatenate([vowel.pitch, nasal.pitch])
            if np.count_nonzero(pitches) < 0.75 * len(pitches):
                return None
            hertz = float(np.median(pitches[pitches > 0]))
            if host.item.source == "counting" and random.random() < 0.6:
                some = (self.held[index] for index in random.integers(len(self.held), size=8))
                vowel = min(some, key=lambda held: abs(np.log(held.pitch.mean() / hertz)))
            gesture = (vocoder.filler if is_filler else vocoder.LOOKALIKES[random.integers(len(vocoder.LOOKALIKES))])(
                random
            )
            samples = vocoder.performed(random, gesture, vowel.envelope, nasal.envelope, hertz)
            label = gesture.label
        frames = len(samples) // FRAME_SAMPLES
        gain = host.loud * log_uniform(random, 0.25, 0.9 if is_filler else 1.5)
        return Piece(samples * gain + host.room_tone(random, frames), np.full(frames, -1), label)

    def pause(self, host: Host, longest_frames: int) -> Piece:
        frames = int(self.random.integers(3, longest_frames))
        return Piece(host.room_tone(self.random, frames), np.full(frames, -1))

    def grafted(self, host: Host) -> Iterator[Piece]:
        """Insert synthetic sounds at word boundaries, or lengthen the last vowel of some words."""
        random, done = self.random, 0
        pauses = [(start, stop) for start, stop in runs(host.quiet) if stop - start >= 3 and start > 20]
        for start, stop in pauses:
            if start < done + 40 or host.fillers[start - 10 : stop + 10].any() or random.random() < 0.25:
                continue
            kind, ending = random.random(), np.flatnonzero(host.voiced[start - 7 : start])
            if kind < 0.4 and stop - start >= 6 and len(ending):
                last, frames = start - 7 + int(ending[-1]), int(random.integers(12, 32))
                lead = last - 5 - int(host.level[last - 12 : last - 5][::-1].argmin()) - 1
                said = host.piece(lead, start + 2)
                held = slice(last - 4 - lead, last - 1 - lead)
                if (samples := vocoder.drawn_out(random, said.samples, held, frames)) is not None:
                    stretched = np.linspace(last - 4, last - 2, frames).round().astype(int) + host.first
                    origins = np.concatenate([said.frames[: held.start], stretched, said.frames[held.stop :]])
                    yield from (host.piece(done, lead), Piece(samples, origins))
                    done = start + 2
            elif sound := self.sound(host, kind < 0.7):
                at = int(random.choice([start, start, stop, int(random.integers(start, stop))]))
                apart = random.random(2) < (0.3 if sound.label in FILLERS else 0.75)
                yield host.piece(done, at)
                yield from [*[self.pause(host, 25)] * int(apart[0]), sound, *[self.pause(host, 25)] * int(apart[1])]
                done = stop if sound.label in FILLERS and random.random() < 0.4 else at
        yield host.piece(done, len(host.level))

    def alone(self, host: Host) -> Iterator[Piece]:
        """Yield synthetic sounds with no speech around them, as on the track of someone who only listens."""
        for _ in range(6):
            yield self.pause(host, 100)
            yield from filter(None, [self.sound(host, self.random.random() < 0.15)])
        yield self.pause(host, 100)


def hurried(random: Generator, host: Host) -> Iterator[Piece]:
    """Yield the excerpt without the pauses beside its fillers, and with the fillers and some words shortened."""
    kept = np.ones(len(host.level), bool)
    beside = ndimage.binary_dilation(host.fillers, iterations=8)
    for start, stop in runs((host.level < host.loud / 6) & ~host.fillers):
        if random.random() < (0.85 if beside[start:stop].any() else 0.3):
            kept[start + random.integers(2) : stop - random.integers(2)] = False
    for start, stop in runs(host.fillers):
        left = int(np.clip((stop - start) * log_uniform(random, 0.25, 1), min(5, stop - start), stop - start))
        onset = int(random.choice([0, 2, 2, left // 2]))
        kept[start + onset : stop - left + onset] = False
    for first in random.integers(len(kept), size=4):
        kept[first : first + 2] &= host.fillers[first : first + 2]
    return (host.piece(start, stop) for start, stop in runs(kept))


def joined(pieces: Sequence[Piece]) -> tuple[Piece, list[Span]]:
    pieces, spans, frames = [piece for piece in pieces if len(piece.frames)], [], 0
    for piece in pieces:
        spans += (
            [Span(frames * FRAME_SECONDS, (frames + len(piece.frames)) * FRAME_SECONDS, piece.label)]
            if piece.label
            else []
        )
        frames += len(piece.frames)
    samples = np.concatenate(
        [
            piece.samples * signal.windows.tukey(len(piece.samples), FADE_SAMPLES / len(piece.samples))
            for piece in pieces
        ]
    )
    return Piece(samples.astype(np.float32), np.concatenate([piece.frames for piece in pieces])), spans


def at_speed(piece: Piece, speed: float) -> Piece:
    frames = int(len(piece.frames) / speed)
    origins = piece.frames[((np.arange(frames) + 0.5) * speed).astype(int)]
    return Piece(resampled(piece.samples, speed, frames * FRAME_SAMPLES), origins)


def degraded(random: Generator, piece: Piece, backgrounds: Backgrounds) -> Piece:
    samples = backgrounds.around(
        random, backgrounds.reverberated(random, piece.samples) if random.random() < 0.3 else piece.samples
    )
    if random.random() < 0.3:
        band = random.uniform(150, 400), random.uniform(3000, 3800)
        samples = signal.sosfilt(signal.butter(4, band, "bandpass", fs=SAMPLE_RATE, output="sos"), samples)
    return piece._replace(samples=samples.astype(np.float32))


def host_among(random: Generator, work: Work, items: Sequence[Item], kind: str) -> Host:
    lengths = np.array([len(work.read_array(HEARD, item.name)) for item in items])
    while True:
        index = random.choice(len(items), p=lengths**0.5 / (lengths**0.5).sum())
        item, first = items[index], int(random.integers(max(1, lengths[index] - HOST_FRAMES)))
        samples = work.read_audio(item.name, first, HOST_FRAMES)
        host = Host(item, first, samples, heard_in(work, item.name, first, first + HOST_FRAMES))
        if (host.voiced.sum() > 60 or item.source == "sound") and (kind != HURRIED or len(runs(host.fillers)) > 1):
            return host


def main() -> None:
    work = work_from_arguments(__doc__)
    if work.has_items(COPIES):
        return
    random, copies = np.random.default_rng(0), []
    items = [item for item in work.read_items(ORIGINALS) if item.split == "train"]
    grafter = Grafter(work, items, random)
    backgrounds = work.backgrounds()
    for kind, counts in COUNTS.items():
        for source, count in counts.items():
            for number in range(count):
                host = host_among(random, work, [item for item in items if item.source == source], kind)
                whole = [host.piece(0, len(host.level))]
                if kind in (GRAFTED, ALONE):
                    piece, spans = joined([*(grafter.grafted if kind == GRAFTED else grafter.alone)(host)])
                else:
                    piece, spans = joined([*hurried(random, host)] if kind == HURRIED else whole)
                    piece = at_speed(piece, log_uniform(random, *((0.55, 0.9) if kind == SLOWED else (0.82, 1.25))))
                if kind in (DEGRADED, HURRIED) or (kind == GRAFTED and random.random() < 0.3):
                    piece = degraded(random, piece, backgrounds)
                name = f"{kind}-{source}-{number}"
                work.write_audio(name, piece.samples)
                copies.append(Item(name, "train", kind, spans, host.item.name, piece.frames.tolist()))
    work.write_items(COPIES, copies)


if __name__ == "__main__":
    main()
