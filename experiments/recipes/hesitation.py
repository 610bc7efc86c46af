"""Make the bundled committee. Run it after the filler recipe, as fillers are among its features.

    python -m experiments.recipes.hesitation DATA WORK

People rated only learners who read aloud. So that it carries over, audiobooks are added with ratings made by a rule:
fluent at any length, and hesitant where we draw their vowels out or put a filler in.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator

from experiments.recipes.fillers.work import work_from_arguments
from fillerdet.audio.contours import contours_of
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import FILLERS
from fillerdet.corpus.ratings import RatedStretch, read_rated_corpus
from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.types import DEV, TRAIN
from fillerdet.evaluation.hesitation import figures_text, rating_figures, with_features
from fillerdet.formats.labels.ratings import Stretch
from fillerdet.prosody.committee import BUNDLED_COMMITTEE
from fillerdet.prosody.features import FEATURES, MEASURE_OF, Prosody
from fillerdet.prosody.learning import fit_committee
from fillerdet.runtime.progress import ignore

# These follow the microphone, the voice or the way a recording was trimmed.
LEFT_OUT = (
    "seconds",
    "pause_before",
    "pause_after",
    "pitch",
    "pitch_range",
    "loudness",
    "loudness_range",
    "harmonicity",
)
FLUENT, BOOKS, BOOK_SECONDS = -2.6, 24, 50
WINDOW, SEARCH = 480, 120


def on_our_scale(item: RatedStretch) -> RatedStretch:
    """Convert fluency ratings (10 is fluent, 0 is not) to hesitation (-3 to 3)."""
    return replace(item, ratings=[3 - 0.6 * rating for rating in item.ratings])


def excerpt(samples: np.ndarray, start: float, end: float) -> np.ndarray:
    first, stop = round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)
    return np.pad(samples[max(0, first) : stop], (max(0, -first), stop - max(first, min(stop, len(samples)))))


def prosody_of(samples: np.ndarray) -> Prosody:
    whole = Interval(0, len(samples) / SAMPLE_RATE)
    return Prosody(contours_of(lambda start, end: excerpt(samples, start, end), whole.end), [whole], ())


def warped(samples: np.ndarray, vowels: Sequence[Interval], factor: float) -> np.ndarray:
    """Lengthen the `vowels` by `factor`, with waveform-similarity overlap-add (WSOLA)."""
    pace = np.ones(len(samples))
    for start, end in vowels:
        pace[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)] = factor
    sources = np.searchsorted(pace.cumsum(), np.arange(0, pace.sum() - 1, WINDOW // 2)) + WINDOW
    padded = np.pad(samples, 2 * WINDOW)[WINDOW:]
    made = np.zeros((len(sources) + 1) * WINDOW // 2)
    latest = WINDOW // 2
    for number, at in enumerate(sources):
        fit = np.correlate(padded[at - SEARCH : at + SEARCH + WINDOW], padded[latest + WINDOW // 2 :][:WINDOW])
        latest = at - SEARCH + int(fit.argmax())
        made[number * WINDOW // 2 :][:WINDOW] += padded[latest:][:WINDOW] * np.hanning(WINDOW + 1)[:-1]
    return made


def phrases(random: Generator, chunks: Sequence[Interval]) -> Iterator[Interval]:
    """Yield single chunks, and runs of chunks with the reader's own pauses between them."""
    first = 0
    while first < len(chunks):
        run = chunks[first : (first := first + random.choice([1, 1, 1, 1, 2, 3]))]
        yield Interval(run[0].start, run[-1].end)


def changed_book(
    random: Generator, samples: np.ndarray, fillers: Sequence[np.ndarray], share: float, path: Path
) -> Iterator[RatedStretch]:
    prosody, parts, reached = prosody_of(samples), [], 0.0
    for phrase in phrases(random, prosody.chunks):
        said, rating = excerpt(samples, phrase.start - 0.1, phrase.end + 0.1), FLUENT
        vowels = [vowel.shifted(0.1 - phrase.start) for vowel in prosody.vowels.inside(phrase)]
        if random.random() < share:
            factor = random.uniform(1.4, 2.6)
            held = vowels if random.random() < 0.6 else vowels[-1:]
            said = warped(said, held, factor := factor if held is vowels else 1.5 * factor)
            rating += 1.9 * np.log2(factor) * (len(held) / max(3, len(vowels))) ** 0.5
        if random.random() < share:
            filler = fillers[int(random.integers(len(fillers)))]
            said = np.concatenate([said, filler * said.std() / filler.std()][:: random.choice([1, -1])])
            rating += 3.2 * (len(filler) / len(said)) ** 0.4
        stretch = Stretch(reached, reached + len(said) / SAMPLE_RATE)
        yield RatedStretch(str(path), stretch, [min(3, rating)], path.stem.rpartition("-")[0], TRAIN)
        parts += [said, np.zeros(SAMPLE_RATE // 2)]
        reached = stretch.end + 0.5
    soundfile.write(path, np.concatenate(parts), SAMPLE_RATE, "FLOAT")


def rule_rated(corpus: Path, folder: Path) -> list[RatedStretch]:
    random, recordings = np.random.default_rng(0), read_corpus(corpus).in_split(TRAIN)
    fillers = [
        excerpt(samples, span.start - 0.03, span.end + 0.03)
        for recording in [recording for recording in recordings if recording.source == "interview"][::6]
        for samples in [soundfile.read(recording.path, 180 * SAMPLE_RATE, dtype="float32")[0]]
        for span in recording.spans
        if span.label in FILLERS and span.end < 179
    ]
    folder.mkdir(parents=True, exist_ok=True)
    return [
        item
        for book in [recording for recording in recordings if recording.source == "read"][:BOOKS]
        for samples in [soundfile.read(book.path, BOOK_SECONDS * SAMPLE_RATE, dtype="float32")[0]]
        for nth, share in enumerate((0, 0.4))
        for item in changed_book(random, samples, fillers, share, folder / f"{book.path.stem}-{nth}.wav")
    ]


def main() -> None:
    work = work_from_arguments(__doc__)
    readers = [*map(on_our_scale, read_rated_corpus(work.data / "voices" / "ratings.csv", (), ignore))]
    items = [item for item in readers if item.split in (TRAIN, DEV)]
    kept, rows = with_features(items + rule_rated(work.data / "corpus", work.folder / "hesitation"), ignore, print)
    trains = np.array([item.split == TRAIN for item in kept])
    training, held_out = ([item for item in kept if item.split == split] for split in (TRAIN, DEV))
    committee = fit_committee(
        rows[trains],
        np.array([item.rating for item in training]),
        [item.speaker for item in training],
        (-3, 3),
        [column for column, name in enumerate(FEATURES) if MEASURE_OF[name] not in LEFT_OUT],
    )
    committee.save(BUNDLED_COMMITTEE)
    print(", ".join(FEATURES[column] for column in committee.columns))
    print(figures_text(rating_figures(committee, held_out, rows[~trains])))


if __name__ == "__main__":
    main()
