import numpy as np
import pytest

from fillerdet.audio.voice_activity import speech_probability

# What Silero's own graph gives in some doubtful steps of the sample.
PUBLISHED = {
    6: 0.864,
    55: 0.938,
    68: 0.211,
    91: 0.086,
    111: 0.947,
    176: 0.863,
    190: 0.126,
    221: 0.743,
    256: 0.28,
    326: 0.071,
    352: 0.115,
    447: 0.229,
    466: 0.214,
}


def test_the_rewritten_graph_gives_what_sileros_does_in_blocks_of_any_size(speech):
    for blocks in (1, 37):
        _, found = speech_probability(np.array_split(np.stack([speech[::-1], speech]), blocks, axis=1))
        assert found[list(PUBLISHED)] == pytest.approx(list(PUBLISHED.values()), abs=0.005)
