"""Running the verifier only around the CRNN's proposals, as it costs ten times as much as the CRNN."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from fillerdet.core.clock import HOPS_PER_FRAME
from fillerdet.core.labels import FILLERS
from fillerdet.core.masks import runs, smoothed

# The encoder is trained on 2.6 s, and attention costs the square of the length.
LONGEST_CORE_FRAMES = 130


def excerpts(is_proposed: np.ndarray, context: int) -> Iterator[tuple[slice, slice]]:
    """Yield the frames of each excerpt to verify, and its core: the frames whose scores are used.

    Half of the `context` frames on each side of a proposal are in the core, so the verifier can move its edges.
    """
    margin = context // 2
    is_near = smoothed(is_proposed, 2 * context + 1) > 0
    for start, stop in runs(is_near):
        # At the recording's own ends, no more context is to be had.
        first, last = start + margin * (start > 0), stop - margin * (stop < len(is_near))
        pieces = -(-(last - first) // LONGEST_CORE_FRAMES)
        for begin, end in pairwise(np.linspace(first, last, pieces + 1).astype(int).tolist()):
            yield slice(max(start, begin - margin), min(stop, end + margin)), slice(begin, end)


def verifier_scores(
    network: Callable[[np.ndarray], np.ndarray],
    features: np.ndarray,
    is_proposed: np.ndarray,
    context: int,
    wanted: slice = slice(None),
) -> np.ndarray:
    """Return the probability of uh and um, as (frames, 2). It is zero away from proposals and `wanted` frames.

    `features` are log-mel, as (hops, bands), and `network` maps an excerpt of them to such probabilities.
    """
    scores = np.zeros((len(is_proposed), len(FILLERS)), np.float32)
    first, stop, _ = wanted.indices(len(scores))
    for heard, core in excerpts(is_proposed, context):
        if first < core.stop and core.start < stop:
            probabilities = network(features[heard.start * HOPS_PER_FRAME : heard.stop * HOPS_PER_FRAME])
            scores[core] = probabilities[core.start - heard.start : core.stop - heard.start]
    return scores
