"""Each of these gives the clean recording's fillers, at the times that a player shows."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from fillerdet import detect
from tests.checks import assert_same_fillers
from tests.media import RATE, encode


def hiss(speech, level=0.05):
    return np.random.default_rng(0).normal(0, level, len(speech))


CHANNELS = {
    "inverted": lambda speech: [speech, -speech],
    "left silent": lambda speech: [0 * speech, speech],
    "left only noise": lambda speech: [hiss(speech, 0.2), speech],
    "5.1": lambda speech: [hiss(speech), -hiss(speech), speech, 0 * speech, 0.1 * speech, 0 * speech],
}


@pytest.mark.parametrize("kind", CHANNELS)
def test_channels(tmp_path, speech, clean, kind):
    assert_same_fillers(detect(encode(tmp_path / "a.wav", np.stack(CHANNELS[kind](speech), 1))).events, clean)


def test_one_speaker_on_each_channel(tmp_path, speech, clean):
    both = np.stack([np.pad(speech, (0, RATE)), np.pad(speech, (RATE, 0))], axis=1)
    later = [replace(event, start=event.start + 1, end=event.end + 1) for event in clean]
    assert_same_fillers(detect(encode(tmp_path / "a.wav", both)).events, sorted([*clean, *later]))


def test_speech_in_the_second_stream(tmp_path, speech, clean):
    path = encode(tmp_path / "a.mkv", hiss(speech), speech, codec="flac", fps=25)
    assert_same_fillers(detect(path).events, clean)
    assert_same_fillers(detect(path, stream=2).events, clean)
    assert detect(path, stream=1).events == ()


def test_the_same_speech_in_two_streams_is_listed_once(tmp_path, speech, clean):
    assert_same_fillers(detect(encode(tmp_path / "a.mov", speech, speech)).events, clean)


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "flac"), ("a.mp4", "aac"), ("a.ts", "mp2")])
def test_sound_that_starts_after_the_picture(tmp_path, speech, clean, name, codec):
    path = encode(tmp_path / name, speech, codec=codec, rate=48_000, fps=25, late=1.5)
    assert_same_fillers(detect(path).events, clean, shift=1.5)


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "flac"), ("a.mp4", "aac"), ("a.ts", "aac")])
def test_dropped_packets_shift_nothing(tmp_path, speech, clean, name, codec):
    path = encode(tmp_path / name, speech, codec=codec, rate=48_000, fps=25, dropped=(7.6, 8.9))
    # A transport stream does not state the encoder's delay, so that is part of its sound.
    assert_same_fillers(detect(path).events, clean, shift=1024 / 48_000 if name == "a.ts" else 0)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp3", {"codec": "libmp3lame", "rate": 44_100}),
        ("a.mp3", {"codec": "libmp3lame", "rate": 16_000, "bit_rate": 64_000}),
        ("a.mp3", {"codec": "libmp3lame", "rate": 44_100, "cover": True}),
        ("a.m4a", {"codec": "aac", "rate": 44_100}),
        ("a.m4a", {"codec": "aac", "rate": 16_000}),
        ("a.mka", {"codec": "aac", "rate": 16_000}),
        ("a.webm", {"codec": "libopus", "rate": 48_000}),
        ("a.ogg", {"codec": "libopus", "rate": 48_000}),
        ("mp3-inside.wav", {"codec": "libmp3lame", "rate": 44_100, "container": "mp3"}),
        ("wav-inside.mp3", {"container": "wav"}),
        ("no-extension", {"codec": "flac", "container": "flac"}),
    ],
)
def test_codecs_and_names(tmp_path, speech, clean, name, options):
    detection = detect(encode(tmp_path / name, speech, **options))
    assert_same_fillers(detection.events, clean)
    assert detection.video is None


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_sound_that_ends_before_the_picture_is_no_damage(tmp_path, speech, clean, name):
    path = encode(tmp_path / name, speech, codec="aac", fps=25, dropped=(9, 99))
    assert_same_fillers(detect(path).events, clean[:2])


def test_a_pause_in_an_ogg_file_is_no_damage(tmp_path, speech):
    assert detect(encode(tmp_path / "a.ogg", speech, codec="libopus", rate=48_000, dropped=(7.6, 8.9))).damage is None


def test_variable_bit_rate(tmp_path, speech, clean):
    soundfile.write(
        tmp_path / "a.mp3", soxr.resample(speech, RATE, 44_100), 44_100, bitrate_mode="VARIABLE", compression_level=0.3
    )
    assert_same_fillers(detect(tmp_path / "a.mp3").events, clean)


@pytest.mark.parametrize(
    ("rate", "subtype"),
    [
        (8000, "ULAW"),
        (11_025, "PCM_16"),
        (22_050, "PCM_U8"),
        (44_100, "PCM_24"),
        (96_000, "DOUBLE"),
        (192_000, "FLOAT"),
    ],
)
def test_rates_and_depths(tmp_path, speech, clean, rate, subtype):
    soundfile.write(tmp_path / "a.wav", soxr.resample(speech, RATE, rate), rate, subtype)
    assert_same_fillers(detect(tmp_path / "a.wav").events, clean)


@pytest.mark.parametrize("length", [0, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wav_header_without_a_length(tmp_path, speech, clean, length):
    soundfile.write(path := tmp_path / "a.wav", speech, RATE)
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = length.to_bytes(4, "little")
    path.write_bytes(content)
    assert_same_fillers(detect(path).events, clean)


def test_a_rate_that_changes_midway(tmp_path, speech, clean):
    def part(rate, samples):
        options = {"write_xing": "0", "id3v2_version": "0"}
        return encode(tmp_path / f"{rate}.mp3", samples, codec="libmp3lame", rate=rate, options=options)

    first, second = part(44_100, speech), part(32_000, np.stack([speech, speech], axis=1))
    (tmp_path / "both.mp3").write_bytes(first.read_bytes() + second.read_bytes())
    found = detect(tmp_path / "both.mp3").events
    # With no header to state it, each part's encoder delay is part of its sound.
    delays = 1105 / 44_100, detect(first).duration + 1105 / 32_000
    for expected in (event.start + delay for delay in delays for event in (clean[0], clean[-1])):
        assert min(abs(event.start - expected) for event in found) <= 0.021


def with_a_bang(speech, clean):
    quiet, at = speech / 300, int((clean[1].start - 0.7) * RATE)
    quiet[at : at + 3200] += hiss(quiet[:3200], 0.4) * np.exp(-np.arange(3200) / 400)
    return quiet


SIGNALS = {
    "very quiet": lambda speech, _: speech * 1e-4,
    "clipped": lambda speech, _: (speech * 2).clip(-1, 1),
    "offset": lambda speech, _: speech * 0.05 + 0.5,
    "bang": with_a_bang,
    "not numbers": lambda speech, _: np.where(np.arange(len(speech)) % 25_000 == 9, np.nan, speech),
}


@pytest.mark.parametrize("kind", SIGNALS)
def test_signals(tmp_path, speech, clean, kind):
    soundfile.write(tmp_path / "a.wav", SIGNALS[kind](speech, clean), RATE, "FLOAT")
    assert_same_fillers(detect(tmp_path / "a.wav").events, clean)


def test_heavy_clipping_loses_no_filler(speech, clean):
    assert_same_fillers(detect((speech * 6).clip(-1, 1), RATE).events, clean, within=0.08)


def test_fillers_at_the_very_start_and_end(speech, clean):
    start, end = clean[0].start - 0.04, clean[-1].end + 0.04
    assert_same_fillers(detect(speech[round(start * RATE) : round(end * RATE)], RATE).events, clean, -start)


def test_a_clip_shorter_than_a_second(speech, clean):
    start, end = clean[0].start - 0.1, clean[0].end + 0.1
    assert_same_fillers(detect(speech[round(start * RATE) : round(end * RATE)], RATE).events, clean[:1], -start)


def test_hours_of_silence_first(tmp_path, speech, clean):
    with soundfile.SoundFile(tmp_path / "a.flac", "w", RATE, 1) as file:
        for _ in range(120):
            file.write(np.zeros(60 * RATE, np.int16))
        file.write(speech)
    assert_same_fillers(detect(tmp_path / "a.flac").events, clean, shift=7200)
