"""The candidate path, set up once and used for any number of recordings."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fillerdet.candidates.evidence import SOME_VOICE, Evidence, EvidenceGatherer
from fillerdet.candidates.fusion import bundled_fusion, opinions
from fillerdet.candidates.sound import VOICE_COLUMN
from fillerdet.candidates.words import split_words_and_fillers, with_neighbours, with_written
from fillerdet.core.clock import FRAME_SECONDS
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event
from fillerdet.core.extras import require_extra
from fillerdet.core.labels import FILLER_GROUP, FILLERS, Span, group_of
from fillerdet.core.words import Transcript
from fillerdet.crnn.model import Model, ModelSettings
from fillerdet.crnn.spans import SpanRule, find_events
from fillerdet.detection.detector import Finder, Name
from fillerdet.formats.transcripts import Transcripts

DEFAULT_RECOGNISER, DEFAULT_LISTENER, NO_LISTENER = "nvidia/parakeet-ctc-0.6b", "openai/whisper-small", "none"


class Candidates:
    """The options are those of `detect`. With a transcript, no pretrained model is loaded unless it is named."""

    def __init__(self, transcript: Name = None, recogniser: Name = None, listener: Name = None) -> None:
        if transcript and recogniser:
            raise FillerdetError("a transcript takes the recogniser's place; give one or the other")
        self.transcripts = Transcripts(Path(transcript)) if transcript else None
        recogniser_name = None if transcript else os.fspath(recogniser or DEFAULT_RECOGNISER)
        listener_name = os.fspath(listener or (NO_LISTENER if transcript else DEFAULT_LISTENER))
        self.recogniser = self.encoder = None
        if recogniser_name or listener_name.lower() != NO_LISTENER:
            require_extra("asr", "torch", "transformers", "librosa")
            from fillerdet.candidates.encoder import load_encoder
            from fillerdet.candidates.recogniser import load_recogniser

            self.recogniser = load_recogniser(recogniser_name) if recogniser_name else None
            self.encoder = None if listener_name.lower() == NO_LISTENER else load_encoder(listener_name)
        self.fusion = bundled_fusion(with_listener=self.encoder is not None)
        self.fingerprint = repr((recogniser_name, listener_name, self.transcripts and self.transcripts.fingerprint))

    def check_fits(self, model: Model, recordings: Sequence[str]) -> None:
        """So that a run over many recordings fails once, at its start."""
        self.settings_for(model)
        if self.transcripts:
            self.transcripts.check_covers(recordings)

    def settings_for(self, model: Model) -> ModelSettings:
        if not set(FILLERS) <= set(model.settings.labels):
            raise FillerdetError("the candidates method needs a model that knows uh and um")
        return replace(model.settings, rules=model.settings.rules | {FILLER_GROUP: self.fusion.rule})

    def transcript_of(self, recording: str | None) -> Transcript | None:
        return self.transcripts.of(recording) if self.transcripts else None

    def finder(
        self, model: Model, rules: Mapping[str, SpanRule], threads: int, transcript: Transcript | None
    ) -> Finder:
        labels = model.settings.labels
        return lambda blocks: self.events(self.evidence(model, blocks, transcript, threads), labels, rules)

    def evidence(
        self, model: Model, blocks: Iterable[np.ndarray], transcript: Transcript | None, threads: int
    ) -> Evidence:
        evidence = EvidenceGatherer(model, self.recogniser, self.encoder).gather(blocks, threads)
        if transcript:
            evidence.words = transcript.within(len(evidence.sound) * FRAME_SECONDS)
        return evidence

    def events(
        self, evidence: Evidence, labels: Sequence[str], rules: Mapping[str, SpanRule], vouched: Sequence[Span] = ()
    ) -> list[Event]:
        """`labels` are all of the model's. `vouched` are further places where someone wrote a filler."""
        words, written = split_words_and_fillers(evidence.words)
        scores = self.fusion.scores(opinions(evidence, words, labels), evidence.crnn, labels)
        events = find_events(scores, labels, {group: rule for group, rule in rules.items() if group != FILLER_GROUP})
        if FILLER_GROUP in rules:
            candidates = find_events(scores, labels, {FILLER_GROUP: replace(rules[FILLER_GROUP], threshold=0)})
            events += with_written(candidates, [*written, *vouched], evidence.sound[:, VOICE_COLUMN] > SOME_VOICE)
        kept = [event for event in events if event.confidence >= rules[group_of(event.label)].threshold]
        return with_neighbours(sorted(kept), words)
