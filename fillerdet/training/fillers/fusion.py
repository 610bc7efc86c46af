"""Fitting the fusion weights of the classifiers on held-out recordings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fillerdet.core.labels import FILLER_GROUP, FILLERS
from fillerdet.corpus.types import Recording
from fillerdet.methods.crnn.calibration import fitted_weights
from fillerdet.methods.crnn.fusion import Fusion, filler_log_odds
from fillerdet.methods.crnn.model import Model, ModelSettings
from fillerdet.methods.crnn.windows import split_windows
from fillerdet.methods.verifier.method import both_stages, opinions
from fillerdet.runtime.parallel import core_count, threaded_map
from fillerdet.training.common.losses import OTHER
from fillerdet.training.fillers.data.crops import TrainingRecording
from fillerdet.training.fillers.targets import frame_targets
from fillerdet.training.fillers.tuning import tuned_rule, with_cheapest_cut

# The strength of the prior toward the starting model's fusion weights, in frames. A filler has about 20 frames.
PULL = 100

Opinions = Mapping[str, np.ndarray]


def refitted(fusion: Fusion, cases: Iterable[tuple[Recording, Opinions]], pull: float) -> Fusion:
    """Fit the weights by logistic regression, on the frames that are known to be a filler or known to be none."""
    rows, right = [], []
    for recording, scores in cases:
        odds = np.column_stack([filler_log_odds(scores[name]) for name in fusion.weights])
        targets = frame_targets(recording.spans, len(odds), FILLERS, ())
        is_known = (targets == OTHER) | (targets & OTHER == 0)
        rows.append(np.column_stack([odds, np.ones(len(odds))])[is_known])
        right.append(targets[is_known] != OTHER)
    prior = [*fusion.weights.values(), fusion.bias]
    *weights, bias = fitted_weights(np.concatenate(rows), np.concatenate(right), prior, pull).round(3).tolist()
    return replace(fusion, weights=dict(zip(fusion.weights, weights, strict=True)), bias=bias)


def stage_scores(model: Model, blocks: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores of the CRNN and of the verifier, for blocks of (1, samples)."""
    windows = split_windows(blocks, model.settings.windows)
    parts = [[stage[core] for stage in both_stages(model, samples[0], core)] for samples, core in windows]
    crnn, verifier = map(np.concatenate, zip(*parts, strict=True))
    return crnn, verifier


def with_tuned_fusion(model: Model, held_out: Sequence[TrainingRecording]) -> ModelSettings:
    settings, recordings = model.settings, [recording.labelled for recording in held_out]
    assert settings.verifier
    stages = list(threaded_map(lambda recording: stage_scores(model, recording.clip.blocks()), held_out, core_count()))
    heard = [opinions(model, *scores) for scores in stages]
    fusion = refitted(settings.verifier.fusion, zip(recordings, heard, strict=True), PULL)
    fused = (fusion.scores(scores, crnn, settings.labels) for scores, (crnn, _) in zip(heard, stages, strict=True))
    scored = list(zip(recordings, fused, strict=True))
    rule = with_cheapest_cut(scored, settings.labels, tuned_rule(scored, settings.labels, FILLER_GROUP, fusion.rule))
    return replace(settings, verifier=replace(settings.verifier, fusion=replace(fusion, rule=rule)))
