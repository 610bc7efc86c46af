"""Collecting the inputs of the candidates method in one pass over the audio."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fillerdet.audio.channels import mixdown, originals
from fillerdet.audio.levels import normalised_level
from fillerdet.audio.voice_activity import speech_in_frames
from fillerdet.core.clock import FRAME_SAMPLES, FRAME_SECONDS, to_frames
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLER_GROUP, LABELS
from fillerdet.core.words import Word
from fillerdet.methods.candidates.acoustic_features import VOICE_COLUMN, acoustic_features
from fillerdet.methods.candidates.classifiers import WHISPER, centred, classifier_scores, read_projection
from fillerdet.methods.crnn.model import Model
from fillerdet.methods.crnn.spans import find_events
from fillerdet.methods.crnn.windows import Window, WindowSettings, split_windows
from fillerdet.methods.verifier.method import both_stages, opinions
from fillerdet.recognition.second_hearing import freed_of_fillers
from fillerdet.recognition.stitching import stitched
from fillerdet.recognition.windows import Recogniser, recognised
from fillerdet.runtime.parallel import threaded_map

if TYPE_CHECKING:
    from fillerdet.methods.candidates.encoder import Encoder

# Two of the encoder's pieces. With its context it fits Whisper's 30 s.
CORE_FRAMES, CONTEXT_FRAMES = 1100, to_frames(2)
SOME_VOICE, SURE_VOICE = 0.3, 0.5
SHORTEST_TO_RECOGNISE_FRAMES = 10
SURE_FILLER = 0.7


@dataclass
class Evidence:
    """The acoustic features, each model's scores, and the words. Each array has a row for each frame.

    `whisper` and `verifier` are None if that model did not run.
    """

    sound: np.ndarray
    crnn: np.ndarray
    whisper: np.ndarray | None
    words: list[Word]
    verifier: np.ndarray | None = None


@dataclass(frozen=True)
class EvidenceGatherer:
    model: Model
    recogniser: Recogniser | None = None
    encoder: "Encoder | None" = None

    @property
    def verifies(self) -> bool:
        """Whether the verifier runs. The Whisper classifier has a larger encoder, and replaces it."""
        return bool(self.model.settings.verifier) and not self.encoder

    def gather(self, blocks: Iterable[np.ndarray], threads: int) -> Evidence:
        own = self.model.settings.windows
        history = max(CONTEXT_FRAMES, own.history_frames)
        lookahead = max(CONTEXT_FRAMES, own.lookahead_frames)
        windows = split_windows(blocks, WindowSettings(history, CORE_FRAMES, lookahead))
        parts = list(threaded_map(self.hear, windows, threads))
        core = CORE_FRAMES * FRAME_SECONDS
        heard = ([word.shifted(number * core) for word in part.words] for number, part in enumerate(parts))
        words = stitched(heard, core, CONTEXT_FRAMES * FRAME_SECONDS)
        return Evidence(
            np.concatenate([part.sound for part in parts]),
            np.concatenate([part.crnn for part in parts]),
            np.concatenate([part.whisper for part in parts]) if self.encoder else None,
            [replace(word, start=round(max(0, word.start), 3), end=round(word.end, 3)) for word in words],
            np.concatenate([part.verifier for part in parts]) if self.verifies else None,
        )

    def hear(self, window: Window) -> Evidence:
        """Return the evidence for the window's core, and the words of its context too. Times count from the core."""
        core = slice(*window.core.indices(-(-window.samples.shape[1] // FRAME_SAMPLES))[:2])
        channels = speaking_channels(window.samples)
        samples = normalised_level(mixdown(channels))
        features = acoustic_features(samples)
        sound = features[core]
        stages = [
            both_stages(self.model, channel, core) if self.verifies else (self.model.score(channel),)
            for channel in channels
        ]
        scores = [np.stack(stage)[:, core] * samples.any() for stage in zip(*stages, strict=True)]
        surest_channel = scores[0].sum(axis=2).argmax(axis=0)
        crnn, *verifier = (stage[surest_channel, np.arange(len(sound))] for stage in scores)
        evidence = Evidence(sound, crnn, np.zeros((len(sound), len(LABELS)), np.float32), [], *verifier)
        if max(sound[:, VOICE_COLUMN].max(), crnn.max()) > SOME_VOICE:
            if self.encoder:
                projected = centred(self.encoder.projected(samples, core, read_projection()))
                evidence.whisper = classifier_scores(WHISPER, sound, projected)
            if self.recogniser and len(samples) >= SHORTEST_TO_RECOGNISE_FRAMES * FRAME_SAMPLES:
                lead = min(core.start, CONTEXT_FRAMES)
                heard = slice(core.start - lead, core.stop + CONTEXT_FRAMES)
                piece = samples[heard.start * FRAME_SAMPLES : heard.stop * FRAME_SAMPLES]
                said = recognised(self.recogniser, piece, features[heard, VOICE_COLUMN] > SURE_VOICE)
                said = freed_of_fillers(self.recogniser, piece, said, self.sure_fillers(evidence, lead))
                evidence.words = [word.shifted(-lead * FRAME_SECONDS) for word in said]
        return evidence

    def sure_fillers(self, evidence: Evidence, first_frame: int) -> list[Event]:
        """Return the fillers of which the verifier is sure by their sound alone, if it ran."""
        settings = self.model.settings
        if evidence.verifier is None or not settings.verifier:
            return []
        fusion = settings.verifier.fusion
        scores = fusion.scores(opinions(self.model, evidence.crnn, evidence.verifier), evidence.crnn, settings.labels)
        rules = {FILLER_GROUP: replace(fusion.rule, threshold=SURE_FILLER)}
        return find_events(scores, settings.labels, rules, first_frame)


def speaking_channels(samples: np.ndarray) -> np.ndarray:
    """Return the channels with speech, without copies. The others would only add noise to the recogniser's input."""
    distinct = samples[sorted({channel for channel in originals(samples) if channel is not None}) or [0]]
    if len(distinct) == 1:
        return distinct
    frames = -(-samples.shape[1] // FRAME_SAMPLES)
    voices = np.array([speech_in_frames(normalised_level(channel), frames).max() for channel in distinct])
    return distinct[voices >= voices.max() / 2]
