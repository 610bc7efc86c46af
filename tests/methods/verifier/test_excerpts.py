import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fillerdet.methods.verifier.excerpts import LONGEST_CORE_FRAMES, excerpts, verifier_scores

CONTEXT = 36


@st.composite
def proposals(draw):
    is_proposed = np.zeros(draw(st.integers(1, 1500)), bool)
    for first, length in draw(st.lists(st.tuples(st.integers(0, 1500), st.integers(1, 400)), max_size=6)):
        is_proposed[first : first + length] = True
    return is_proposed


@given(proposals())
def test_each_proposed_frame_is_scored_once_and_with_context(is_proposed):
    times_scored = np.zeros(len(is_proposed), int)
    for heard, core in excerpts(is_proposed, CONTEXT):
        times_scored[core] += 1
        assert 0 < core.stop - core.start <= LONGEST_CORE_FRAMES
        assert heard.start == max(0, core.start - CONTEXT // 2)
        assert heard.stop == min(len(is_proposed), core.stop + CONTEXT // 2)
    assert times_scored.max() <= 1 and times_scored[is_proposed].all()


def test_only_the_surroundings_of_wanted_proposals_are_heard():
    is_proposed = np.isin(np.arange(1000), [100, 500])
    features = np.arange(1000, dtype=np.float32).repeat(2)[:, None]
    scores = verifier_scores(lambda rows: rows[::2].repeat(2, axis=1), features, is_proposed, CONTEXT, slice(300, None))
    assert scores[scores[:, 0] > 0, 0].tolist() == list(range(482, 519))
