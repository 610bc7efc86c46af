import numpy as np
import pytest
import soxr

from fillerdet.audio.array import SampleArray


@pytest.mark.parametrize("rate", [8000, 44_100, 192_000])
@pytest.mark.parametrize("parting", [0, 131_072, 450_000, 600_000])
def test_channels_that_begin_alike_are_resampled_as_if_apart(rate, parting):
    lanes = np.random.default_rng(0).normal(size=(3, 600_000)).astype(np.float32)
    lanes[1:, :parting] = lanes[0, :parting]
    found = np.concatenate(list(SampleArray(lanes, rate).blocks()), axis=1)
    np.testing.assert_allclose(found, [soxr.resample(lane, rate, 16_000) for lane in lanes], atol=1e-5)
