"""Add copies of the audiobooks and calls with fillers grafted in, to a corpus that `prepare` wrote.

    python -m experiments.grafts CORPUS PREPARED --teacher DIR

Hundreds of these voices never hesitate, so a network learns that a stranger does not. Some grafts
are real fillers, matched to the host's pitch and colour. Others are the host's own sounds, held.
Words are grafted too, so that a join proves nothing.
"""

import argparse
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.random import Generator
from scipy import fft, ndimage, signal

from experiments.held_sounds import Graft, Voice, held
from experiments.tables import read_rows, read_spans, read_words, write_events, write_rows
from fillerdet.clock import FRAME_SAMPLES, FRAME_SECONDS, SAMPLE_RATE, to_frames
from fillerdet.labels import FILLERS, Span

SOURCE = "grafted"
HOST_FRAMES = to_frames(15)
GRAFTS_A_HOST = 4
# Accents hesitate on "eh" and "ah" too.
WORDS_WITH = {
    "eh": "chest head yes left else ever",
    "ah": "lot not cough on off",
}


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


def own(random: Generator, host: Voice, sounds: dict[str, np.ndarray]) -> Graft | None:
    vowel = sounds[random.choice(["uh", "eh", "ah"], p=[0.55, 0.3, 0.15])]
    return held(random, host, vowel, *((sounds["m"], "um") if random.random() < 0.55 else (None, "uh")))


def grafted(
    random: Generator, host: Voice, spans: list[Span], grafts: list[Graft]
) -> tuple[np.ndarray, np.ndarray, list[Span]]:
    """Each goes in at a dip between syllables, or at the edge of a pause. Pauses alone lose a stranger's quick ums."""
    quiet = host.level < host.loud / 10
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
    parser.add_argument("prepared", type=Path)
    parser.add_argument("--teacher", type=Path, required=True)
    args = parser.parse_args()
    random, events = np.random.default_rng(0), read_spans(args.prepared / "events.csv")
    recordings = [row for row in read_rows(args.prepared / "recordings.csv") if row["source"] != SOURCE]
    events = {row["file"]: events[row["file"]] for row in recordings}

    def voice(file: str, first: int, stop: int) -> Voice:
        teacher = np.load(args.teacher / f"{Path(file).stem}.npy", "r")[first:stop].astype(np.float32)
        samples, _ = soundfile.read(
            args.prepared / file, len(teacher) * FRAME_SAMPLES, first * FRAME_SAMPLES, dtype="float32"
        )
        return Voice(samples, teacher)

    def frames_in(file: str) -> int:
        return soundfile.info(args.prepared / file).frames // FRAME_SAMPLES

    training = [
        row for row in recordings if row["split"] == "train" and row["source"] in ("interview", "phone", "read")
    ]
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
    heard = defaultdict(list)
    for donor, first, stop, label in donors:
        heard["uh"].append(donor.teacher[first + 1 : first + 6].mean(axis=0))
        heard["m"] += [donor.teacher[stop - 6 : stop - 2].mean(axis=0)] if label == "um" else []
    words = read_words(args.corpus)
    for row, (vowel, examples) in product(training[:20], WORDS_WITH.items()):
        for word in [each for each in words[Path(row["file"]).stem] if each.label in examples.split()][1:-1]:
            said = voice(row["file"], to_frames(word.start), to_frames(word.start) + 10)
            heard[vowel].append(said.teacher[said.level.argmax()])
    sounds = {name: np.mean(examples, axis=0) for name, examples in heard.items()}

    for row in (each for each in training if each["source"] != "interview"):
        for first in range(0, frames_in(row["file"]) - HOST_FRAMES // 2, HOST_FRAMES):
            host, offset = voice(row["file"], first, first + HOST_FRAMES), first * FRAME_SECONDS
            if not host.usual_pitch:
                continue
            seconds = len(host.level) * FRAME_SECONDS
            inside = [Span(max(0, a - offset), min(seconds, b - offset), label) for a, b, label in events[row["file"]]]
            grafts = [
                own(random, host, sounds) if kind < 0.55 else borrowed(random, donors, host, kind > 0.85)
                for kind in random.random(GRAFTS_A_HOST)
            ]
            samples, teacher, spans = grafted(
                random, host, [each for each in inside if each.end - each.start > 0.01], list(filter(None, grafts))
            )
            name = f"{SOURCE}-{Path(row['file']).stem}-{first}"
            soundfile.write(args.prepared / f"audio/{name}.wav", samples / max(1, np.abs(samples).max()), SAMPLE_RATE)
            np.save(args.teacher / f"{name}.npy", teacher.astype(np.float16))
            recordings.append({"file": f"audio/{name}.wav", "split": "train", "source": SOURCE})
            events[f"audio/{name}.wav"] = sorted(spans)
    write_rows(args.prepared / "recordings.csv", list(recordings[0]), (list(row.values()) for row in recordings))
    write_events(args.prepared / "events.csv", events)


if __name__ == "__main__":
    main()
