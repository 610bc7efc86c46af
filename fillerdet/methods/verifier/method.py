"""The CRNN and the verifier together, on each channel."""

from dataclasses import replace

import numpy as np

from fillerdet.audio.log_mel import log_mel
from fillerdet.core.labels import FILLER_GROUP
from fillerdet.methods.crnn.fusion import CRNN, VERIFIER, filler_columns
from fillerdet.methods.crnn.method import CrnnMethod
from fillerdet.methods.crnn.model import Model
from fillerdet.methods.verifier.excerpts import verifier_scores


def both_stages(model: Model, samples: np.ndarray, core: slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
    """Return the CRNN's scores of one mono window, as (frames, labels), and the verifier's, as (frames, 2).

    The verifier's are valid in the frames of `core`.
    """
    settings, features = model.settings, log_mel(samples, model.settings.features)
    assert settings.verifier
    crnn = model.score_features(features)
    is_proposed = crnn[:, filler_columns(settings.labels)].sum(axis=1) > settings.verifier.proposal_score
    return crnn, verifier_scores(model.verify, features, is_proposed, settings.verifier.context_frames, core)


def opinions(model: Model, crnn: np.ndarray, verifier: np.ndarray) -> dict[str, np.ndarray]:
    return {CRNN: crnn[:, filler_columns(model.settings.labels)], VERIFIER: verifier}


class VerifierMethod(CrnnMethod):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        settings = model.settings
        assert settings.verifier
        self.fusion = settings.verifier.fusion
        lookahead = settings.windows.lookahead_frames + 2 * settings.verifier.context_frames
        self.settings = replace(
            settings,
            windows=replace(settings.windows, lookahead_frames=lookahead),
            rules=settings.rules | {FILLER_GROUP: self.fusion.rule},
        )

    @property
    def fingerprint(self) -> str:
        return f"{VERIFIER} {self.model.fingerprint}"

    def prepare(self, *_: object) -> None:
        self.model.load_verifier()

    def score(self, samples: np.ndarray, core: slice) -> np.ndarray:
        crnn, verifier = (scores[core] for scores in both_stages(self.model, samples, core))
        return self.fusion.scores(opinions(self.model, crnn, verifier), crnn, self.settings.labels)
