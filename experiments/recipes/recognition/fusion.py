"""Fitting the candidates method's fusion weights to the default recogniser's aligned words, on `dev`."""

import json
from dataclasses import asdict, replace

import numpy as np

from experiments.recipes.fillers.fusion import Case, fitted
from experiments.recipes.fillers.work import Work
from experiments.recipes.recognition.hearing import heard
from fillerdet.core.labels import UNSURE, Span
from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.types import Recording
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.methods.candidates.classifiers import FOLDER, GAPS, WHISPER
from fillerdet.methods.candidates.encoder import load_encoder
from fillerdet.methods.candidates.evidence import Evidence, EvidenceGatherer
from fillerdet.methods.candidates.fusion import FUSION_FILE, RECOGNISED_FUSIONS
from fillerdet.methods.candidates.method import DEFAULT_WHISPER
from fillerdet.methods.crnn.fusion import CRNN, VERIFIER
from fillerdet.methods.crnn.model import Model
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.recognition.word_edges import aligned_words
from fillerdet.runtime.parallel import core_count
from fillerdet.training.fillers.tuning import LEAST_VERIFIED_CUT, Scored


def case_of(work: Work, recording: Recording, samples: np.ndarray, evidence: Evidence) -> Case:
    """Align the words and add the Whisper classifier's scores. A written filler that has no label becomes `unsure`."""
    if not work.array(WHISPER, name := recording.path.stem).exists():
        gatherer = EvidenceGatherer(Model(), None, load_encoder(DEFAULT_WHISPER))
        scores = gatherer.gather([samples[None]], core_count()).whisper
        assert scores is not None
        work.write_array(WHISPER, name, scores)
    words = aligned_words(evidence.words, samples)
    doubts = [
        Span(filler.start, filler.end, UNSURE).widened(0.05)
        for filler in split_words_and_fillers(words)[1]
        if not any(filler.overlap(span) > 0 for span in recording.spans)
    ]
    evidence = replace(evidence, words=words, whisper=work.read_array(WHISPER, name).astype(np.float32))
    return replace(recording, spans=tuple(sorted([*recording.spans, *doubts]))), evidence


def with_lowest_cut(rule: SpanRule, _: Scored) -> SpanRule:
    """A filler is kept out of aligned words, so a wrong cut loses little, and all that is likely a filler may go."""
    return replace(rule, cut_threshold=max(rule.threshold, LEAST_VERIFIED_CUT))


def fit_fusion(work: Work) -> None:
    recordings = [own for name in ("corpus", "voices") for own in read_corpus(work.data / name).in_split("dev")]
    # The interviews of `dev` share voices with `train`, so they would make the weights too trusting.
    strangers = [recording for recording in recordings if recording.source != "interview"]
    cases, fusions = (
        [case_of(work, *own) for own in heard(work, strangers)],
        json.loads((FOLDER / FUSION_FILE).read_bytes()),
    )
    for encoder, other in ((VERIFIER, WHISPER), (WHISPER, VERIFIER)):
        own = [(recording, replace(evidence, **{other: None})) for recording, evidence in cases]  # type: ignore[arg-type]
        fusions[RECOGNISED_FUSIONS[encoder]] = asdict(fitted(own, (CRNN, GAPS, encoder), with_lowest_cut))
    (FOLDER / FUSION_FILE).write_text(json.dumps(fusions, indent=2) + "\n")
