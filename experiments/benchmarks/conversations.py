"""Measure `cut` and `stats` on two-microphone conversations with overlaps, bleed and unequal gains.

    python -m experiments.benchmarks.conversations CORPUS --split test

Two interviews take turns. In three of ten fillers, the other says 0.35 s of something. What is true of each
speaker is what is found on their clean track.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from numpy.random import Generator
from scipy import signal

import fillerdet
from experiments.recipes.fillers.prepare import split_backgrounds
from experiments.tables import read_rows
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval, difference, intersection, union
from fillerdet.core.masks import intervals_of
from fillerdet.cutting.plan.edits import CutOptions
from fillerdet.cutting.plan.planner import Planner
from fillerdet.detection.detector import Detector
from fillerdet.detection.recordings import Recordings
from fillerdet.training.fillers.augmentation.background import log_uniform, mixed

BLEEDS, GAINS = (None, 30, 18, 10), (0, 20, -20)
TURN_SECONDS, INTERJECTION_SECONDS = 120, 0.35
# Sound of the other speaker counts as a lost word from this length, and from so many decibels under their speech.
WORD_SECONDS, WORD_DECIBELS = 0.06, 20


def loud_parts(samples: np.ndarray, decibels: float) -> list[Interval]:
    level = samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1)
    return intervals_of(level > np.percentile(level, 98) * 10 ** (-decibels / 20), 0.01)


def in_samples(interval: Interval) -> slice:
    return slice(round(interval.start * SAMPLE_RATE), round(interval.end * SAMPLE_RATE))


def clean_tracks(random: Generator, voices: Sequence[np.ndarray]) -> np.ndarray:
    voices = [0.05 * voice / voice.std() for voice in voices]
    phrases = [union(loud_parts(voice, 30), 0.5) for voice in voices]
    tracks, reached = np.zeros((2, (2 * TURN_SECONDS + 60) * SAMPLE_RATE), np.float32), 1.0
    for turns in zip(
        *([part.widened(0.2) for part in parts if 1 < part.duration < 15] for parts in phrases), strict=False
    ):
        for speaker, turn in enumerate(turns if reached < 2 * TURN_SECONDS else ()):
            said = voices[speaker][in_samples(turn)]
            tracks[speaker, round(reached * SAMPLE_RATE) :][: len(said)] += said * signal.windows.tukey(len(said), 0.02)
            reached += turn.duration + random.uniform(-0.9, 0.4)
    tracks = tracks[:, : round((reached + 2) * SAMPLE_RATE)]
    found = [fillerdet.detect(track, SAMPLE_RATE).events for track in tracks]
    for speaker, other in ((0, 1), (1, 0)):
        words = [part for part in difference(loud_parts(tracks[other], 15), found[other]) if part.duration > 0.2]
        for event in (event for event in found[speaker] if random.random() < 0.3):
            start = words[random.integers(len(words))].start
            said = tracks[other, in_samples(Interval(start, start + INTERJECTION_SECONDS))].copy()
            at = round((event.middle - INTERJECTION_SECONDS / 2) * SAMPLE_RATE)
            tracks[other, at : at + len(said)] += (
                said * signal.windows.tukey(len(said), 0.15) * log_uniform(random, 0.3, 1)
            )
    return tracks + random.normal(0, 1e-4, tracks.shape).astype(np.float32)


def recorded(tracks: np.ndarray, room: np.ndarray, bleed: float | None, gain: float) -> np.ndarray:
    """Simulate two microphones. The bleed is delayed by 5 ms; half of it is direct, and half is reverberated."""
    heard = tracks.copy()
    for speaker, other in ((0, 1), (1, 0)) if bleed else ():
        echo = signal.oaconvolve(tracks[other], room[np.abs(room).argmax() :])[: tracks.shape[1]]
        far = np.roll(mixed(tracks[other], echo, 0), 80)
        heard[speaker] += far * tracks[other].std() / far.std() * 10 ** (-(bleed or 0) / 20)
    heard[1] *= 10 ** (gain / 20)
    return heard / np.abs(heard).max()


def measured(tracks: np.ndarray, paths: Sequence[Path]) -> Counter[str]:
    truth = [fillerdet.detect(track, SAMPLE_RATE) for track in tracks]
    possible = [fillerdet.detect(track, SAMPLE_RATE, threshold=0.05).events for track in tracks]
    counts: Counter[str] = Counter()
    for conversation in Recordings(paths, Detector()).conversations():
        counts["taken apart"] += len(conversation.tracks) < len(paths)
        plan = Planner(conversation, CutOptions()).plan()
        names = [name for name in conversation.speakers if name]
        if len(names) != 2:
            counts["speakers not found"] += 1
            continue
        events = conversation.events
        mutes = [
            (mute, conversation.channels_of(track)[channel])
            for track, listed in enumerate(plan.mutes)
            for mute in listed
            for channel in mute.channels
        ]
        for speaker, other in ((0, 1), (1, 0)):
            own = [event for event in events if event.speaker == names[speaker]]
            counts[f"on clean track {speaker}"] += len(truth[speaker].events)
            counts[f"given to {speaker}"] += len(own)
            for event in own:
                is_own, is_others = (any(event.overlap(real) > 0 for real in possible[who]) for who in (speaker, other))
                counts.update({"events": 1, "wrong speaker": is_others and not is_own})
            for real in truth[speaker].events:
                twice = len({event.speaker for event in events if event.overlap(real) > real.duration / 2}) > 1
                counts["counted twice"] += twice and not any(real.overlap(rival) > 0 for rival in possible[other])

            words = difference(
                loud_parts(tracks[speaker], WORD_DECIBELS), (event.widened(0.15) for event in possible[speaker])
            )
            gone = [*plan.removed, *(mute for mute, channel in mutes if channel == speaker)]
            under_others = intersection(gone, (event.widened(0.15) for event in possible[other]))
            counts["words under a filler"] += len(union(intersection(words, truth[other].events), 0.3))
            counts["words lost"] += sum(part.duration >= WORD_SECONDS for part in intersection(words, under_others))
            talk = loud_parts(tracks[other], 35)
            for real in (real for real in truth[speaker].events if not truth[speaker].is_doubtful(real)):
                if not intersection([real.widened(0.15)], talk):
                    counts.update(
                        {"sure and alone": 1, "removed": any(real.overlap(part) > 0 for part in plan.cleared)}
                    )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    args = parser.parse_args()
    rows = [
        row
        for row in read_rows(args.corpus / "recordings.csv")
        if (row["source"], row["split"]) == ("interview", args.split)
    ]
    voices = [soundfile.read(args.corpus / row["file"], dtype="float32")[0] for row in rows]
    rooms = [soundfile.read(path, dtype="float32")[0] for path in split_backgrounds(args.corpus, "rooms")[1]]
    random = np.random.default_rng(0)
    pairs = [
        clean_tracks(random, [voices[nth % len(voices)], voices[(nth + 1) % len(voices)]]) for nth in range(len(GAINS))
    ]
    with TemporaryDirectory() as scratch:
        for bleed, is_stereo in product(BLEEDS, (False, True)):
            total: Counter[str] = Counter()
            for tracks, gain in zip(pairs, GAINS, strict=True):
                heard = recorded(tracks, rooms[random.integers(len(rooms))], bleed, gain)
                files = (
                    {Path(scratch, "both.wav"): heard.T}
                    if is_stereo
                    else {Path(scratch, f"{nth}.wav"): heard[nth] for nth in (0, 1)}
                )
                for path, samples in files.items():
                    soundfile.write(path, samples, SAMPLE_RATE, "FLOAT")
                total.update(measured(tracks, list(files)))
            print(
                f"bleed {bleed}, {'stereo' if is_stereo else 'tracks'}:",
                ", ".join(f"{name} {count}" for name, count in total.items()),
                flush=True,
            )


if __name__ == "__main__":
    main()
