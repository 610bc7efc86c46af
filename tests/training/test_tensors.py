import torch

from fillerdet import detect
from tests.checks import assert_same_fillers


def test_tensors_as_torchaudio_loads_them_are_valid_input(speech, clean):
    """They are float32, of the shape (channels, samples)."""
    mono = torch.tensor(speech)[None]
    assert detect(mono, 16_000).events == clean
    assert_same_fillers(detect(torch.cat([0 * mono, mono]), 16_000).events, clean, within=0.03)
