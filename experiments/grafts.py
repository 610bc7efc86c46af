"""Add copies of the audiobooks and calls with fillers grafted in, to a corpus that `prepare` wrote.

    python -m experiments.grafts CORPUS --teacher DIR

Hundreds of these voices never hesitate, so a network learns that a stranger does not. Half the
grafts are real fillers, matched to the host's pitch and colour. Half are the host's own "uh"-like
vowels, held. Words are grafted too, so that a join proves nothing.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy import fft, ndimage, signal

from experiments.tables import read_rows, read_spans, write_rows
from fillerdet.clock import FRAME_SAMPLES, FRAME_SECONDS, SAMPLE_RATE, to_frames
from fillerdet.labels import FILLERS, Span

SOURCE = "grafted"
HOST_FRAMES = to_frames(15)
GRAFTS_A_HOST = 4
VOWEL_FRAMES = 4


@dataclass
class Voice:
    """A stretch of one recording. `pitch` is 0 where a frame has none."""

    samples: np.ndarray
    teacher: np.ndarray

    def __post_init__(self) -> None:
        self.level = self.samples.reshape(-1, FRAME_SAMPLES).std(axis=1)
        slices = sliding_window_view(np.pad(self.samples, FRAME_SAMPLES // 2), 2 * FRAME_SAMPLES)[::FRAME_SAMPLES]
        power = np.abs(fft.rfft(slices, 1024)) ** 2
        correlation = fft.irfft(power)
        lags = 40 + correlation[:, 40:230].argmax(axis=1)
        clarity = correlation[np.arange(len(lags)), lags] / (correlation[:, 0] + 1e-12)
        self.loud = np.percentile(self.level, 90)
        self.pitch = np.where((clarity > 0.55) & (self.level > self.loud / 4), SAMPLE_RATE / lags, 0)
        voiced = self.pitch > 0
        self.usual_pitch = float(np.median(self.pitch[voiced])) if voiced.sum() > 30 else 0
        spectrum = (np.abs(fft.rfft(slices[voiced] * np.hanning(2 * FRAME_SAMPLES), 1024)) ** 2).sum(axis=0)
        self.colour = ndimage.gaussian_filter1d(np.log(ndimage.gaussian_filter1d(spectrum, 6) + 1e-12), 8) / 2


@dataclass
class Graft:
    samples: np.ndarray
    teacher: np.ndarray
    label: str | None


def borrowed(random: Generator, donors: list[tuple[Voice, int, int, str]], host: Voice, as_word: bool) -> Graft:
    some = [donors[index] for index in random.integers(len(donors), size=4)]
    donor, first, stop, label = min(some, key=lambda each: abs(np.log(each[0].usual_pitch / host.usual_pitch)))
    if as_word:
        first = stop + 3 + int(donor.level[stop + 3 : stop + 15].argmin())
        stop = first + 8 + int(donor.level[first + 8 : first + 25].argmin())
    speed = float(np.clip(host.usual_pitch / donor.usual_pitch, 0.82, 1.2))
    samples = soxr.resample(
        donor.samples[first * FRAME_SAMPLES : stop * FRAME_SAMPLES], SAMPLE_RATE * speed, SAMPLE_RATE
    )
    gains = host.colour - donor.colour
    gains = np.exp((gains - gains[20:100].mean()).clip(-5, 2))
    samples = signal.fftconvolve(samples, np.fft.fftshift(fft.irfft(gains)) * np.hanning(1024), "same")
    frames = len(samples) // FRAME_SAMPLES
    rows = donor.teacher[first + (np.arange(frames) * speed).astype(int)]
    return Graft(samples[: frames * FRAME_SAMPLES], rows, None if as_word else label)


def held_vowel(random: Generator, host: Voice, uh: np.ndarray) -> Graft | None:
    """Pitch-synchronous overlap-add of one of the vowels that the teacher hears as most like `uh`."""
    likeness = host.teacher @ uh / (np.linalg.norm(host.teacher, axis=1) + 1e-6)
    steady = sliding_window_view(np.where(host.pitch > 0, likeness, -1), VOWEL_FRAMES)[2:-2].min(axis=1)
    first = 2 + int(random.choice(np.argsort(-steady)[:3]))
    if steady[first - 2] < 0.12:
        return None
    period = round(SAMPLE_RATE / np.median(host.pitch[first : first + VOWEL_FRAMES]))
    vowel = host.samples[first * FRAME_SAMPLES - period : (first + VOWEL_FRAMES) * FRAME_SAMPLES + period]
    pulses = period + signal.find_peaks(vowel[period:-period] * np.sign(np.sum(vowel**3)), distance=0.8 * period)[0]
    frames = int(random.integers(12, 30))
    length, at, fall = frames * FRAME_SAMPLES, 0.0, random.uniform(0, 0.15)
    samples = np.zeros(length + 2 * period)
    spacing = np.clip(SAMPLE_RATE / host.usual_pitch * random.uniform(1, 1.2), 0.85 * period, 1.3 * period)
    while at < length:
        pulse = pulses[int(np.clip(at / length * len(pulses) + random.normal(0, 0.5), 0, len(pulses) - 1))]
        grain = vowel[pulse - period : pulse + period] * np.hanning(2 * period)
        samples[int(at) : int(at) + 2 * period] += grain / (grain.std() + 1e-9) * (1 - 0.5 * at / length)
        at += spacing * (1 + fall * at / length + random.normal(0, 0.008))
    shaped = samples[period:-period] * signal.windows.tukey(length, random.uniform(0.1, 0.35))
    return Graft(shaped, np.zeros((frames, host.teacher.shape[1])), "uh")


def grafted(
    random: Generator, host: Voice, spans: list[Span], grafts: list[Graft]
) -> tuple[np.ndarray, np.ndarray, list[Span]]:
    """Each goes in at a dip between syllables, or at the edge of a pause."""
    quiet = host.level < host.loud / 12
    free = quiet & ndimage.binary_dilation(~quiet, iterations=6)
    for span in spans:
        free[max(0, to_frames(span.start) - 2) : to_frames(span.end) + 2] = False
    places = np.sort(random.permutation(np.flatnonzero(free))[: len(grafts)])
    samples, teacher = host.samples, host.teacher
    for place, graft in zip(places[::-1].tolist(), grafts, strict=False):
        sound = graft.samples * signal.windows.tukey(len(graft.samples), 240 / len(graft.samples))
        sound *= host.loud * random.uniform(0.3, 0.9) / (sound.std() + 1e-9)
        samples = np.insert(samples, place * FRAME_SAMPLES, sound)
        teacher = np.insert(teacher, place, graft.teacher, axis=0)
        start, length = place * FRAME_SECONDS, len(graft.teacher) * FRAME_SECONDS
        spans = [
            span if span.start < start else Span(span.start + length, span.end + length, span.label) for span in spans
        ]
        spans += [Span(start, start + length, graft.label)] if graft.label else []
    return samples, teacher, spans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--teacher", type=Path, required=True)
    args = parser.parse_args()
    random, events = np.random.default_rng(0), read_spans(args.corpus / "events.csv")
    recordings = [row for row in read_rows(args.corpus / "recordings.csv") if row["source"] != SOURCE]
    events = {row["file"]: events[row["file"]] for row in recordings}

    def voice(file: str, first: int, stop: int) -> Voice:
        teacher = np.load(args.teacher / f"{Path(file).stem}.npy", "r")[first:stop].astype(np.float32)
        samples, _ = soundfile.read(
            args.corpus / file, len(teacher) * FRAME_SAMPLES, first * FRAME_SAMPLES, dtype="float32"
        )
        return Voice(samples, teacher)

    def frames_in(file: str) -> int:
        return soundfile.info(args.corpus / file).frames // FRAME_SAMPLES

    training = [row for row in recordings if row["split"] == "train" and row["source"] != "sneeze"]
    donors = []
    for row in training:
        spans, last = events[row["file"]], frames_in(row["file"])
        for span in [each for each in spans if each.label in FILLERS][:: 3 if row["source"] == "interview" else 1]:
            first, stop = to_frames(span.start), to_frames(span.end)
            alone = not any(span.end <= each.start < span.end + 1 and "nonverbal" not in each.label for each in spans)
            if alone and first + 6 < stop < last - 50:
                lead = min(first, 100)
                donors.append((voice(row["file"], first - lead, stop + 150), lead, lead + stop - first, span.label))
    donors = [each for each in donors if each[0].usual_pitch]
    uh = np.mean([each.teacher[first + 1 : first + 6].mean(axis=0) for each, first, _, _ in donors], axis=0)

    for row in (each for each in training if each["source"] != "interview"):
        for first in range(0, frames_in(row["file"]) - HOST_FRAMES // 2, HOST_FRAMES):
            host, offset = voice(row["file"], first, first + HOST_FRAMES), first * FRAME_SECONDS
            if not host.usual_pitch:
                continue
            seconds = len(host.level) * FRAME_SECONDS
            inside = [Span(max(0, a - offset), min(seconds, b - offset), label) for a, b, label in events[row["file"]]]
            grafts = [
                held_vowel(random, host, uh / np.linalg.norm(uh))
                if kind < 0.4
                else borrowed(random, donors, host, kind > 0.8)
                for kind in random.random(GRAFTS_A_HOST)
            ]
            samples, teacher, spans = grafted(
                random, host, [each for each in inside if each.end - each.start > 0.01], list(filter(None, grafts))
            )
            name = f"{SOURCE}-{Path(row['file']).stem}-{first}"
            soundfile.write(args.corpus / f"audio/{name}.wav", samples / max(1, np.abs(samples).max()), SAMPLE_RATE)
            np.save(args.teacher / f"{name}.npy", teacher.astype(np.float16))
            recordings.append({"file": f"audio/{name}.wav", "split": "train", "source": SOURCE})
            events[f"audio/{name}.wav"] = sorted(spans)
    write_rows(args.corpus / "recordings.csv", list(recordings[0]), (list(row.values()) for row in recordings))
    rows = [
        (file, f"{start:.2f}", f"{end:.2f}", label) for file, spans in events.items() for start, end, label in spans
    ]
    write_rows(args.corpus / "events.csv", ("file", "start", "end", "label"), rows)


if __name__ == "__main__":
    main()
