"""Measure F1 on spontaneous speech with unseen music and rooms, in degraded files, and live.

python -m experiments.benchmarks.robustness CORPUS --split test [--method candidates --changes clean music room MP3]
"""

import argparse
import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import signal

from experiments.recipes.fillers.prepare import split_backgrounds
from fillerdet import Event, LiveDetector, Model, detect
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.corpus.reader import read_corpus
from fillerdet.evaluation.scoring import Comparison, figures
from fillerdet.runtime.parallel import core_count, threaded_map
from fillerdet.training.fillers.augmentation.background import mixed

Change = Callable[[np.ndarray, int], np.ndarray]
LIVE_BLOCK_SAMPLES = 320


def read(source: Path | io.BytesIO) -> np.ndarray:
    return soundfile.read(source, dtype="float32")[0]


def under(sounds: Sequence[np.ndarray], decibels: float) -> Change:
    return lambda speech, number: mixed(speech, np.resize(sounds[number % len(sounds)], len(speech)), decibels)


def in_rooms(responses: Sequence[np.ndarray]) -> Change:
    def change(speech: np.ndarray, number: int) -> np.ndarray:
        response = responses[number % len(responses)]
        return signal.oaconvolve(speech, response[np.abs(response).argmax() :])[: len(speech)]

    return change


def stored(rate: int, **settings: object) -> Change:
    def change(speech: np.ndarray, _: int) -> np.ndarray:
        file = io.BytesIO()
        soundfile.write(file, soxr.resample(speech, SAMPLE_RATE, rate).clip(-1, 1), rate, **settings)
        file.seek(0)
        decoded = soxr.resample(read(file), rate, SAMPLE_RATE)
        # Without a header that states it, the encoder's delay stays in the samples.
        lag = signal.correlate(decoded[: 30 * SAMPLE_RATE], speech[: 30 * SAMPLE_RATE], "same").argmax()
        return decoded[max(0, lag - min(len(decoded), 30 * SAMPLE_RATE) // 2) if settings["format"] == "MP3" else 0 :]

    return change


def with_bangs(speech: np.ndarray, number: int) -> np.ndarray:
    """Add a bang every 20 seconds, 40 dB over the speech's peak."""
    since = np.arange(len(speech)) % (20 * SAMPLE_RATE)
    return speech + 30 * np.abs(speech).max() * np.random.default_rng(number).normal(size=len(speech)) * np.exp(
        -since / 400
    )


def changes(corpus: Path) -> dict[str, Change]:
    noise, music, rooms = (
        [read(path) for path in split_backgrounds(corpus, kind)[1]] for kind in ("noise", "music", "rooms")
    )
    return {
        "clean": lambda speech, _: speech,
        "music 15 dB under": under(music, 15),
        "noise 15 dB under": under(noise, 15),
        "reverberant room": in_rooms(rooms),
        "low-rate MP3": stored(SAMPLE_RATE, format="MP3", bitrate_mode="CONSTANT", compression_level=0.84),
        "8 kHz mu-law": stored(8000, format="WAV", subtype="ULAW"),
        "8-bit": stored(SAMPLE_RATE, format="WAV", subtype="PCM_U8"),
        "clipped by 18 dB": lambda speech, _: (8 * speech / np.abs(speech).max()).clip(-1, 1),
        "a bang every 20 s": with_bangs,
    }


def live_events(speech: np.ndarray, model: Model) -> Iterator[tuple[Event, float]]:
    """Return each live event, with its delay in seconds after its end."""
    live = LiveDetector(SAMPLE_RATE, model=model)
    for at in range(0, len(speech), LIVE_BLOCK_SAMPLES):
        block = speech[at : at + LIVE_BLOCK_SAMPLES]
        yield from ((event, (at + len(block)) / SAMPLE_RATE - event.end) for event in live.feed(block))
    yield from ((event, len(speech) / SAMPLE_RATE - event.end) for event in live.finish())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--model")
    parser.add_argument("--method")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth recording")
    parser.add_argument("--changes", nargs="+", default=[""], help="only those with one of these words")
    args = parser.parse_args()
    model = Model(args.model)
    conditions = {
        name: change for name, change in changes(args.corpus).items() if any(word in name for word in args.changes)
    }
    recordings = [
        recording for recording in read_corpus(args.corpus).in_split(args.split) if recording.source != "read"
    ]
    delays: list[float] = []

    def tallies(number: int) -> dict[str, Counter[str]]:
        recording = recordings[number]
        speech = read(recording.path)
        found = {
            name: detect(change(speech, number), SAMPLE_RATE, model=model, method=args.method, threads=1).events
            for name, change in conditions.items()
        }
        if not any(args.changes):
            live = dict(live_events(speech, model))
            delays.extend(live.values())
            found["live"] = tuple(live)
        return {name: Comparison(recording.spans, events).tally(recording.duration) for name, events in found.items()}

    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for counts in threaded_map(tallies, range(0, len(recordings), args.every), core_count(), ahead=16):
        for name, counted in counts.items():
            totals[name].update(counted)
    for name, total in totals.items():
        print(f"{name:20} F1 {figures(total)['f1 200ms']:.3f}")
    if delays:
        print(
            f"live events came {np.median(delays):.2f} s after their end in the median, and {max(delays):.2f} s at most"
        )


if __name__ == "__main__":
    main()
