"""Measure how the bundled committee does on other speech, and how many ratings active learning saves.

    python -m experiments.benchmarks.hesitation DATA --split test [--curve]

Vowels and pitch are changed by the WORLD vocoder, which the recipe does not use.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from scipy import signal

import fillerdet
from experiments.recipes.fillers.vocoder import STEP_SECONDS, Analysis, analysed, synthesized
from experiments.recipes.hesitation import excerpt, on_our_scale, prosody_of
from experiments.tables import read_words, write_rows
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import FILLERS
from fillerdet.corpus.ratings import read_rated_corpus
from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.types import TRAIN, Recording
from fillerdet.evaluation.hesitation import with_features
from fillerdet.prosody.committee import Committee
from fillerdet.prosody.learning import FEWEST_RATINGS, fit_committee, worth_rating
from fillerdet.runtime.progress import ignore

PHRASES_EACH, SEEDS, STEP, SHOWN = 12, 6, 4, (20, 40, 80)
Change = Callable[[np.ndarray], np.ndarray]


def vocoded(samples: np.ndarray, vowel_factor: float = 1, pitch_power: float = 1) -> np.ndarray:
    analysis = analysed(samples)
    pace, voiced = np.ones(len(analysis.pitch)), analysis.pitch > 0
    for start, end in prosody_of(samples).vowels.intervals:
        pace[round(start / STEP_SECONDS) : round(end / STEP_SECONDS)] = vowel_factor
    typical = np.median(analysis.pitch[voiced])
    analysis.pitch[voiced] = typical * (analysis.pitch[voiced] / typical) ** pitch_power
    steps = np.searchsorted(pace.cumsum(), np.arange(1, pace.sum()))
    return synthesized(Analysis(*(track[steps] for track in analysis)))


def ratings_of(phrases: Sequence[np.ndarray]) -> np.ndarray:
    """Rate the phrases as one recording, with a span for each phrase."""
    ends = np.cumsum([len(phrase) + SAMPLE_RATE // 2 for phrase in phrases]) / SAMPLE_RATE
    with TemporaryDirectory() as scratch:
        audio, spans = Path(scratch, "a.wav"), Path(scratch, "a.csv")
        soundfile.write(
            audio, np.concatenate([np.pad(said, SAMPLE_RATE // 4) for said in phrases]), SAMPLE_RATE, "FLOAT"
        )
        write_rows(spans, ("start", "end"), zip([0, *ends], ends, strict=False))
        return np.array([record["hesitation"] for record in fillerdet.hesitation(audio, spans=spans)], float)


def changes_for(filler: np.ndarray) -> dict[str, tuple[Change, Change]]:
    """Return each change to the audio, paired with the baseline that it is compared with."""
    telephone = signal.butter(4, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos")
    hiss = np.random.default_rng(0).normal(size=20 * SAMPLE_RATE)
    return {
        "vowels 1.6 times as long": (vocoded, lambda said: vocoded(said, vowel_factor=1.6)),
        "a filler added": (np.copy, lambda said: np.concatenate([filler, said])),
        "30 dB quieter": (np.copy, lambda said: said / 32),
        "telephone band": (np.copy, lambda said: signal.sosfilt(telephone, said)),
        "hiss 25 dB down": (np.copy, lambda said: said + hiss[: len(said)] * said.std() / 18),
        "half the pitch range": (vocoded, lambda said: vocoded(said, pitch_power=0.5)),
        "three times as long": (np.copy, lambda said: np.tile(said[800:-800], 3)),
    }


def carry_over(corpus: Path, recordings: Sequence[Recording]) -> None:
    moved: dict[str, list[float]] = defaultdict(list)
    groups, words = defaultdict(list), read_words(corpus)
    for recording in recordings:
        fillers, fluent = [span for span in recording.spans if span.label in FILLERS], []
        beats = ((word, later.start) for word, later in pairwise(words[recording.path.stem]))
        held = [Interval(word.start, end) for word, end in beats if len(word.text) < 4 and end - word.start > 0.5]
        for record in fillerdet.hesitation(recording.path):
            chunk = Interval(record["start"], record["end"])
            has_filler, has_held = (
                any(chunk.overlap(part) > 0.9 * part.duration for part in parts) for parts in (fillers, held)
            )
            kind = "with a filler" if has_filler else "with a short word over 0.5 s" if has_held else "with neither"
            groups[recording.source].append(record["hesitation"])
            groups[f"interview, {kind}"] += [record["hesitation"]] * (recording.source == "interview")
            fluent += [chunk] * (kind == "with neither" and 1.2 < chunk.duration < 4)
        if recording.source == "interview":
            samples = soundfile.read(recording.path, dtype="float32")[0]
            phrases = [excerpt(samples, start - 0.05, end + 0.05) for start, end in fluent[:PHRASES_EACH]]
            filler = sorted(fillers, key=lambda span: span.duration)[len(fillers) // 2]
            for name, pair in changes_for(excerpt(samples, filler.start - 0.05, filler.end + 0.05)).items():
                before, after = (ratings_of([*map(change, phrases)]) for change in pair)
                moved[name] += list(after - before)
    for name, ratings in groups.items():
        print(f"{name}: mean {np.mean(ratings):.2f} of {len(ratings)} chunks")
    for name, shifts in moved.items():
        raised = np.mean(np.array(shifts) > 0)
        print(
            f"{name}: {raised:.0%} of {len(shifts)} rise, by {np.mean(shifts):.2f}; moved {np.abs(shifts).mean():.2f}"
        )


def learning_curve(table: Path, split: str) -> None:
    """Simulate a rater who gives the real raters' mean, and track the error of a committee that starts untrained."""
    rated = [on_our_scale(item) for item in read_rated_corpus(table, (), ignore) if item.split in (TRAIN, split)]
    kept, rows = with_features(rated, ignore, ignore)
    trains = np.array([item.split == TRAIN for item in kept])
    ratings = np.array([item.rating for item in kept])
    pool, random = rows[trains], np.random.default_rng(0)
    ways: dict[str, Callable[[Committee, list[int]], np.ndarray]] = {
        "random": lambda *_: random.random(len(pool)),
        "the committee's spread": lambda committee, _: committee.rate(pool)[1],
        "as in the review": lambda _, chosen: worth_rating(pool, chosen),
    }
    for name, worth in ways.items():
        errors = defaultdict(list)
        for seed in range(SEEDS):
            chosen = np.random.default_rng(seed).choice(len(pool), FEWEST_RATINGS + 2, replace=False).tolist()
            while len(chosen) <= max(SHOWN):
                committee = fit_committee(pool[chosen], ratings[trains][chosen], chosen, (-3, 3))
                errors[len(chosen)].append(np.mean((committee.rate(rows[~trains])[0] - ratings[~trains]) ** 2) ** 0.5)
                for _ in range(STEP):
                    chosen.append(next(at for at in np.argsort(-worth(committee, chosen)).tolist() if at not in chosen))
        print(f"{name}: RMSE", ", ".join(f"{np.mean(errors[count]):.3f} from {count}" for count in SHOWN), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the folders corpus and voices")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--curve", action="store_true", help="simulate rating instead")
    args = parser.parse_args()
    if args.curve:
        learning_curve(args.data / "voices" / "ratings.csv", args.split)
    else:
        recordings = read_corpus(args.data / "corpus").in_split(args.split)
        carry_over(
            args.data / "corpus", [recording for recording in recordings if recording.source in ("interview", "read")]
        )


if __name__ == "__main__":
    main()
