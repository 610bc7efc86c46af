"""One voice in two channels is cut as its mono copy is, and a second voice in them is not."""

import numpy as np
import pytest
import soundfile
from scipy import signal

import fillerdet
from tests.conversations import RATE, interrupt
from tests.media import encode


def in_room(samples, seed, delay=0, decibels=10):
    """As a microphone hears it, with the room so many decibels under the direct sound."""
    response = np.random.default_rng(seed).normal(size=6000) * 10 ** (-np.arange(6000) / 2000)
    response[:60] = 0
    response *= 10 ** (-decibels / 20) / np.linalg.norm(response)
    response[delay] += 1
    return signal.oaconvolve(samples, response)[: len(samples)]


MIXES = {
    "panned": lambda host, guest: [0.7 * host + 0.3 * guest, 0.3 * host + 0.7 * guest],
    "slightly panned": lambda host, guest: [0.6 * host + 0.4 * guest, 0.4 * host + 0.6 * guest],
    "inverted": lambda host, guest: [host + guest, -host + guest],
    "spaced": lambda host, guest: [host + np.roll(guest, 12), np.roll(host, 12) + guest],
    "in a room": lambda host, guest: [
        in_room(host, 0) + 0.6 * in_room(guest, 1, 14),
        0.7 * in_room(host, 2, 10) + in_room(guest, 3),
    ],
}


def saved(path, channels):
    noise = np.random.default_rng(0).normal(0, 2e-4, (len(channels[0]), 2))
    soundfile.write(path, 0.5 * np.transpose(channels) + noise, RATE, "FLOAT")
    return path


def actions(path, events=()):
    result = fillerdet.cut(path, events=events, dry_run=True)
    return [(edit.action, edit.reason) for edit in sorted([*result.edits, *result.kept])]


@pytest.fixture
def labels(tmp_path, clean):
    (path := tmp_path / "labels.txt").write_text("".join(f"{e.start}\t{e.end}\t{e.label}\n" for e in clean))
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.mp3", "libmp3lame"), ("a.mp4", "aac")])
@pytest.mark.parametrize("right", [1, 0.4])
def test_copied_channels_are_cut_as_mono(tmp_path, speech, name, codec, right):
    path = encode(tmp_path / name, np.stack([speech, right * speech], axis=1), codec=codec, rate=44_100)
    assert actions(path) == [("removed", "")] * 4


@pytest.mark.parametrize("mix", MIXES)
def test_one_voice_is_cut(tmp_path, speech, labels, mix):
    assert actions(saved(tmp_path / "a.wav", MIXES[mix](speech, 0 * speech)), labels) == [("removed", "")] * 4


@pytest.mark.parametrize("mix", MIXES)
def test_a_second_voice_in_the_same_mix_keeps_the_filler_under_it(tmp_path, speech, clean, labels, mix):
    interrupt(tracks := np.stack([speech, 0 * speech]), clean[2], speech)
    found = actions(saved(tmp_path / "a.wav", MIXES[mix](*tracks)), labels)
    assert found == [("removed", "")] * 2 + [("kept", "another speaker has sound there"), ("removed", "")]
