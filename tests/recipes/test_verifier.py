import numpy as np
import onnxruntime
import pytest
import torch

from experiments.recipes.verifier.encoder import Encoder, EncoderSettings
from experiments.recipes.verifier.export import quantised_graph
from experiments.recipes.verifier.labels import settled
from fillerdet.audio.log_mel import FeatureSettings, log_mel
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import Span
from fillerdet.core.words import Word


@pytest.mark.parametrize(
    ("before", "heard", "after"),
    [
        ("unsure", "Um,", "um"),
        (None, "uh", "uh"),
        ("uh", "um", "uh"),
        ("unsure", "I", None),
        ("uh", "a", "unsure"),
        ("unsure", "uh huh", None),
        (None, "uh the", "unsure"),
        ("unsure", "ah", "unsure"),
        ("unsure", "", "unsure"),
    ],
)
def test_the_second_teacher_settles_a_doubtful_place(before, heard, after):
    words = [Word(1 + 0.16 * nth, 1.16 + 0.16 * nth, text) for nth, text in enumerate(heard.split())]
    spans = settled([Span(1, 1.4, before)] if before else [], (Interval(1, 1.4), [Word(0.2, 0.9, "so"), *words]))
    assert spans == ([Span(1, 1.4, after)] if after else [])


def test_the_exported_encoder_gives_torchs_features_at_any_length(speech):
    encoder = Encoder(EncoderSettings("openai/whisper-tiny", "main", taps=(1, 2)), [speech.copy()]).eval()
    session = onnxruntime.InferenceSession(quantised_graph(encoder))
    for frames in (1, 51, 166):
        features = log_mel(speech, FeatureSettings())[None, 200 : 200 + 2 * frames]
        ours, theirs = (
            session.run(None, {"features": features})[0],
            encoder(torch.from_numpy(features)).detach().numpy(),
        )
        assert ours.shape == theirs.shape == (1, frames, 768)
        assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.98
