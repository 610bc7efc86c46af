from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fillerdet.core.words import Word
from fillerdet.recognition.stitching import stitched
from fillerdet.recognition.tokens import Token, joined_tokens
from fillerdet.recognition.windows import recognised
from tests.spoken import timed


@given(st.integers(0, 10_000))
def test_no_word_is_lost_or_doubled_at_a_border(seed):
    """Each window has its own idea of the times, and few words are distinct."""
    random = np.random.default_rng(seed)
    starts = np.cumsum(random.choice([0.25, 0.3, 0.6, 2.5], 120, p=[0.4, 0.3, 0.2, 0.1]))
    said = [Word(start, start + 0.2, str(random.choice(["I", "the", "so"]))) for start in starts.tolist()]
    windows = [
        [
            word.shifted(random.uniform(-0.04, 0.04))
            for word in said
            if first - 2 <= word.start and word.end <= first + 12
        ]
        for first in range(0, int(starts[-1]) + 10, 10)
    ]
    assert [word.text for word in stitched(windows, 10, 2)] == [word.text for word in said]


def test_a_window_s_own_capital_and_stop_do_not_reach_the_transcript():
    said = timed("we went to the market and bought some apples for the pie", 8)
    earlier = [*said[:9], replace(said[9], text="for.")]
    later = [replace(said[2], text="To"), *said[3:]]
    assert stitched([earlier, later], 10, 2) == said


def test_a_word_that_only_one_window_heard_is_kept():
    assert [word.text for word in stitched([timed("Yes.", 10.2), timed("Right.", 14)], 10, 2)] == ["Yes.", "Right."]


def test_punctuation_does_not_stretch_a_word_over_the_pause():
    tokens = [Token(0, 0.1, " Hel"), Token(0.1, 0.3, "lo"), Token(2, 2.1, "."), Token(2.1, 2.3, " So")]
    assert joined_tokens(tokens, False) == [Word(0, 0.3, "Hello."), Word(2.1, 2.3, "So")]


def test_speech_that_was_passed_over_is_recognised_again():
    def recogniser(samples):
        return timed("Hello.") if len(samples) == 160_000 else timed("Again.", 0.3)

    is_speech = np.isin(np.arange(500), [*range(15), *range(250, 350)])
    assert recognised(recogniser, np.zeros(160_000), is_speech) == [Word(0, 0.3, "Hello."), Word(5, 5.3, "Again.")]
