import numpy as np
import pytest

from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval, bounds
from fillerdet.core.words import Word
from fillerdet.methods.candidates.aligned_fillers import sparing_words
from fillerdet.recognition.second_hearing import freed_of_fillers


def aligned(*spans):
    return [Word(*span, is_aligned=True) for span in spans]


SAID = aligned((3, 3.3, "so"), (3.3, 3.9, "and"), (3.9, 4.2, "then"))


@pytest.mark.parametrize(
    ("filler_end", "heard_again", "start"), [(3.7, "And", 3.7), (3.7, "then", 3.3), (3.85, "and", 3.3)]
)
def test_a_word_gives_way_to_a_filler_only_if_it_is_heard_without_it(filler_end, heard_again, start):
    def recogniser(samples):
        assert len(samples) == 5 * 16_000
        return aligned((2.2, 2.5, "so"), (2.5, 2.7, heard_again))

    freed = freed_of_fillers(recogniser, np.zeros(10 * 16_000), SAID, [Interval(3.3, filler_end)])
    assert [*map(bounds, freed)] == [(3, 3.3), (start, 3.9), (3.9, 4.2)]


@pytest.mark.parametrize(("text", "is_cut_from"), [("to", 1.17), ("Mm-hmm.", None), ("Hmm.", 1), ("umbrella", None)])
def test_a_filler_inside_a_word_leaves_what_makes_it_that_word(text, is_cut_from):
    (event,) = sparing_words([Event(1, 1.45, "um", 0.9)], aligned((1, 1.55, text)))
    assert (event.start if event.confidence == 0.9 else None) == is_cut_from


def test_a_doubtful_filler_is_harmless_to_cut_only_in_a_short_gap():
    event = Event(1, 1.3, "uh", 0.3)
    assert event.is_harmless_to_cut(aligned((0.5, 1, "so"), (1.4, 2, "then")))
    assert not event.is_harmless_to_cut(aligned((0.5, 1.1, "so"), (1.4, 2, "then")))
    assert not event.is_harmless_to_cut(aligned((0.5, 1, "so"), (4, 5, "then")))
    assert not event.is_harmless_to_cut([Word(0.5, 1, "so"), Word(1.4, 2, "then")])
