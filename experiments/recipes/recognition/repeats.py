"""Fitting how the sound of two takes tells a stumble from a word that is said twice on purpose.

No corpus labels that, so the text does: a stumble is a repeat that the tagger is sure of, and a meant one is a word
twice in one sentence that it leaves with no doubt, such as "no, no" or "two two". The weights help where it doubts.
"""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from experiments.recipes.fillers.work import Work
from experiments.recipes.recognition.hearing import heard, training_recordings
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.labels import FILLERS, REPEAT
from fillerdet.corpus.types import Recording
from fillerdet.detection.takes import WEIGHTS_FILE, Cues, Reader, cues_of
from fillerdet.detection.word_events import tagged_passages, takes_of
from fillerdet.language.punctuation import ends_sentence
from fillerdet.language.vocabulary import spelling
from fillerdet.methods.crnn.calibration import fitted_weights
from fillerdet.recognition.word_edges import aligned_words
from fillerdet.text.tagging.tags import KEEP

SURE, PULL = 0.85, 10


def reader(samples: np.ndarray) -> Reader:
    padded = np.pad(samples, SAMPLE_RATE)
    return lambda start, end: padded[round((start + 1) * SAMPLE_RATE) : round((end + 1) * SAMPLE_RATE)]


def doubled_words(work: Work, recordings: Sequence[Recording]) -> Iterator[tuple[Cues, bool]]:
    """Yield the cues of each word that is said twice, and whether it is a stumble."""
    for _, samples, evidence in heard(work, recordings):
        read = reader(samples)
        for passage, tags in tagged_passages(aligned_words(evidence.words, samples), ()):
            for at, (word, tag) in enumerate(zip(passage, tags, strict=True)):
                is_stumble = tag.label == REPEAT and tag.confidence >= SURE
                is_meant = tag.label == KEEP and not (
                    tag.doubt or ends_sentence(word.text) or spelling(word.text) in FILLERS
                )
                if (is_stumble or is_meant) and (takes := takes_of(passage, at, at + 1)):
                    yield cues_of(read, *takes), is_stumble


def fit_repeats(work: Work) -> None:
    cues, is_stumble = map(np.array, zip(*doubled_words(work, training_recordings(work)), strict=True))
    mean, spread = cues.mean(axis=0), cues.std(axis=0) + 1e-6
    rows = np.column_stack([(cues - mean) / spread, np.ones(len(cues))])
    prior = np.log((is_stumble.sum() + 1) / ((~is_stumble).sum() + 1))
    *scaled, bias = fitted_weights(rows, is_stumble, [*np.zeros(len(mean)), prior], PULL)
    weights = np.array(scaled) / spread
    # The tagger has its own prior, so that of these examples is taken out.
    bias -= weights @ mean + prior
    named = dict(zip(Cues._fields, weights.round(3).tolist(), strict=True)) | {"bias": round(float(bias), 3)}
    WEIGHTS_FILE.write_text(json.dumps(named, indent=2) + "\n")
