from itertools import pairwise

import numpy as np
import pysubs2
from hypothesis import given
from hypothesis import strategies as st

from fillerdet.core.words import Word
from fillerdet.formats.transcripts.writers import write_transcript
from tests.spoken import timed


def cues_of(words):
    return pysubs2.SSAFile.from_string(write_transcript(words, 1000, "srt"), "srt")


@given(st.integers(0, 10_000))
def test_cues_keep_their_limits_and_every_word_when_two_talk_at_once(seed):
    random, words = np.random.default_rng(seed), []
    for speaker in ("Ana", "Ben"):
        starts = np.cumsum(random.choice([0.15, 0.4, 1.2, 6], 60, p=[0.45, 0.4, 0.1, 0.05])).tolist()
        texts = random.choice(["a", "the", "well,", "done.", "internationalisation", "because"], 60)
        words += [
            Word(at, at + random.choice([0, 0.15, 0.6]), str(text), speaker)
            for at, text in zip(starts, texts, strict=True)
        ]
    cues = cues_of(sorted(words))
    assert all(0 < cue.duration <= 7000 for cue in cues)
    assert all(one.end <= other.start for one, other in pairwise(cues))
    assert all(len(lines := cue.plaintext.split("\n")) <= 2 and max(map(len, lines)) <= 42 for cue in cues)
    for speaker in ("Ana", "Ben"):
        shown = [word for cue in cues if cue.plaintext.startswith(f"{speaker}:") for word in cue.plaintext.split()[1:]]
        assert shown == [word.text for word in words if word.speaker == speaker]


def test_cues_and_lines_break_at_clauses():
    text = (
        "We tried the new microphone last week, and it sounded a lot better than the old one that we had in the studio."
    )
    assert [cue.plaintext for cue in cues_of(timed(text))] == [
        "We tried the new microphone last week,",
        "and it sounded a lot better than\nthe old one that we had in the studio.",
    ]


def test_a_word_from_the_listener_does_not_chop_the_speaker_s_phrase():
    words = sorted([*timed("I went home after that. Then I slept.", 0, "Ana"), *timed("Yeah.", 0.7, "Ben")])
    assert [cue.plaintext for cue in cues_of(words)] == [
        "Ana: I went home after that.",
        "Ben: Yeah.",
        "Ana: Then I slept.",
    ]


def test_a_long_entry_is_split_and_loses_nothing():
    text = " ".join(["one more word"] * 30)
    cues = cues_of([Word(0, 30, text)])
    assert " ".join(word for cue in cues for word in cue.plaintext.split()) == text
    assert max(cue.duration for cue in cues) <= 7000
