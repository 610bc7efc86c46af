"""The candidates method, which is set up once and used for any number of recordings."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock

import numpy as np

from fillerdet.core.clock import FRAME_SECONDS
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, FILLERS, Span, group_of
from fillerdet.core.words import Transcript
from fillerdet.formats.transcripts.word_times import Transcripts, TranscriptSource
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.methods.base import Findings, Search
from fillerdet.methods.candidates.acoustic_features import VOICE_COLUMN
from fillerdet.methods.candidates.aligned_fillers import sparing_words, with_whole_fillers
from fillerdet.methods.candidates.classifiers import WHISPER
from fillerdet.methods.candidates.evidence import SOME_VOICE, SURE_VOICE, Evidence, EvidenceGatherer
from fillerdet.methods.candidates.fusion import bundled_fusion, fused_scores, opinions
from fillerdet.methods.candidates.written_fillers import with_written
from fillerdet.methods.crnn.fusion import VERIFIER
from fillerdet.methods.crnn.method import CrnnMethod
from fillerdet.methods.crnn.model import Model
from fillerdet.methods.crnn.spans import find_events
from fillerdet.results.scores import FrameScores
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress, ignore

DEFAULT_RECOGNISER, DEFAULT_WHISPER, NONE = "nvidia/parakeet-tdt-0.6b-v3", "openai/whisper-small", "none"
# Two threads must not each load their own copy of a model.
LOADING = Lock()


def model_name(name: StrPath | None, default: str) -> str | None:
    chosen = os.fspath(name or default)
    return None if chosen.lower() == NONE else chosen


class CandidatesMethod:
    """Detects with words. The options are those of `detect`; with a transcript, only named models are loaded."""

    needs_one_process = True

    def __init__(
        self,
        model: Model,
        transcript: TranscriptSource | None = None,
        recogniser: StrPath | None = None,
        listener: StrPath | None = None,
    ) -> None:
        if transcript is not None and recogniser:
            raise FillerdetError("a transcript takes the recogniser's place; give one or the other")
        if not set(FILLERS) <= set(model.settings.labels):
            raise FillerdetError("the candidates method needs a model that knows uh and um")
        self.transcripts = None if transcript is None else Transcripts(transcript)
        self.recogniser = model_name(recogniser, NONE if self.transcripts else DEFAULT_RECOGNISER)
        self.whisper = model_name(listener, NONE if self.transcripts else DEFAULT_WHISPER)
        self.has_words = bool(self.transcripts or self.recogniser)
        if not (self.has_words or self.whisper):
            raise FillerdetError("with no words and --listener none, this is the default method; drop these options")
        self.inputs: Sequence[Path] = [*CrnnMethod(model).inputs, *(self.transcripts.files if self.transcripts else ())]
        encoder = WHISPER if self.whisper else VERIFIER if model.settings.verifier else None
        self.model, self.fusion = model, bundled_fusion(self.has_words, encoder, bool(self.recogniser))
        self.settings = replace(model.settings, rules=model.settings.rules | {FILLER_GROUP: self.fusion.rule})

    @property
    def fingerprint(self) -> str:
        return repr(
            (self.model.fingerprint, self.recogniser, self.whisper, self.transcripts and self.transcripts.fingerprint)
        )

    def gatherer(
        self, recognises: bool, on_note: OnNote = ignore, on_progress: OnProgress = ignore
    ) -> EvidenceGatherer:
        """Return a gatherer with the models that it needs. They are downloaded and loaded on first use."""
        recogniser = self.recogniser if recognises else None
        if not (recogniser or self.whisper):
            return EvidenceGatherer(self.model)
        require_extra("asr", "torch", "transformers", "librosa", "onnx")
        from fillerdet.recognition.loading import load_recogniser
        from fillerdet.runtime.downloads import fetch_weights

        encoder = None
        with LOADING:
            for name, option in ((recogniser, "--recogniser"), (self.whisper, "--listener")):
                if name:
                    fetch_weights(name, option, on_note, on_progress)
            if self.whisper:
                from fillerdet.methods.candidates.encoder import load_encoder

                encoder = load_encoder(self.whisper)
            return EvidenceGatherer(self.model, load_recogniser(recogniser) if recogniser else None, encoder)

    def prepare(self, recordings: Sequence[str], recognises: bool, on_note: OnNote, on_progress: OnProgress) -> None:
        if self.transcripts:
            self.transcripts.check_covers(recordings)
        self.gatherer(recognises, on_note, on_progress)

    def transcript_of(self, recording: str | None) -> Transcript | None:
        return self.transcripts.of(recording) if self.transcripts else None

    def evidence(self, blocks: Iterable[np.ndarray], search: Search) -> Evidence:
        evidence = self.gatherer(search.recognised is None).gather(blocks, search.threads)
        evidence.words = search.recognised or evidence.words
        if search.transcript:
            evidence.words = search.transcript.within(len(evidence.sound) * FRAME_SECONDS)
        return evidence

    def find(self, blocks: Iterable[np.ndarray], search: Search) -> Findings:
        return self.weighed(self.evidence(blocks, search), search)

    def weighed(self, evidence: Evidence, search: Search, vouched: Sequence[Span] = ()) -> Findings:
        """Fuse the evidence into events. `vouched` are further places where a transcript has a filler."""
        labels, rules = self.model.settings.labels, search.rules
        words, written = split_words_and_fillers([word for word in evidence.words if not word.is_guess])
        scores = fused_scores(self.fusion, opinions(evidence, words, labels), evidence, labels)
        events = find_events(scores, labels, {group: rule for group, rule in rules.items() if group != FILLER_GROUP})
        if FILLER_GROUP in rules:
            candidates = find_events(scores, labels, {FILLER_GROUP: replace(rules[FILLER_GROUP], threshold=0)})
            fillers = with_written(candidates, [*written, *vouched], evidence.sound[:, VOICE_COLUMN] > SOME_VOICE)
            if any(word.is_aligned for word in evidence.words):
                fillers = sparing_words(with_whole_fillers(fillers, written), words)
            events += fillers
        kept = sorted(event for event in events if event.confidence >= rules[group_of(event.label)].threshold)
        said = evidence.words if self.has_words else None
        speech_seconds = FRAME_SECONDS * int((evidence.sound[:, VOICE_COLUMN] > SURE_VOICE).sum())
        return Findings(kept, said, FrameScores(labels, scores) if search.keep_scores else None, speech_seconds)
