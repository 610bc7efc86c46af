import numpy as np
import pytest
import soxr

from fillerdet import detect
from fillerdet.detection.retakes import SURE, matching_takes, without_refrains
from fillerdet.language.cut_off_words import with_hyphens
from tests.media import RATE
from tests.spoken import timed


def left_of(text):
    words = timed(text)
    matches = without_refrains(words, matching_takes(words))
    gone = {at for take, _, stop, confidence, _ in matches if confidence == SURE for at in range(take.start, stop)}
    return " ".join(word.text for at, word in enumerate(words) if at not in gone)


@pytest.mark.parametrize(
    "takes",
    [
        "Today we look at how bees find their way home. |",
        "Today we look at how | Today we look at how bees find their |",
        "Today we look at how bees fight |",
        "Today we look at how bees find their way home. | Today we look at how |",
        "Today we'll look at how the bees find the way home. |",
        "Today we look at how wasps, sorry, let me try that again. |",
    ],
)
def test_all_but_the_last_take_go(takes):
    last = "Today we look at how bees find their way home."
    assert left_of(f"Welcome back. | {takes} {last} It is odd.") == f"Welcome back. {last} It is odd."


@pytest.mark.parametrize(
    "text",
    [
        "We shall fight on the beaches. | We shall fight on the landing grounds.",
        "Do you have any fever? | Do you have any chills?",
        "The first train to London leaves the station at nine. | The first train to London leaves the station at ten.",
        "I have had it for five days. | You have had it for five days?",
        "It is safe to drink the water in this old town. | It is not safe to drink the water in this old town.",
        "Row the boat ashore. | Row the boat ashore. | The river is deep and wide, my friend. | Row the boat ashore.",
    ],
)
def test_parallel_sentences_echoes_and_refrains_stay(text):
    assert left_of(text) == text.replace("| ", "")


@pytest.mark.parametrize(("speed", "retakes"), [(1.03, 1), (0.72, 0)])
def test_the_same_words_in_another_voice_are_no_retake(speech, words, speed, retakes):
    said, take = [word for word in words if 3.7 < word.start < 6], speech[round(3.7 * RATE) : round(6.1 * RATE)]
    samples = np.concatenate([take, np.zeros(RATE, "f"), soxr.resample(take, speed * RATE, RATE)])
    first = [(word.start - 3.7, word.end - 3.7, word.text) for word in said]
    second = [(3.4 + start / speed, 3.4 + end / speed, text) for start, end, text in first]
    assert len(detect(samples, RATE, labels="retake", transcript=first + second).events) == retakes


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("the past w week", "the past w- week"),
        ("it ca it can vary", "it ca- it can vary"),
        ("carpets, sm uh, smoke", "carpets, sm- uh, smoke"),
        ("vitamin D deficiency is a an answer to today", None),
        ("x times y is my myth", None),
    ],
)
def test_cut_off_words_get_a_hyphen(text, marked):
    assert " ".join(with_hyphens(text.split())) == (marked or text)
