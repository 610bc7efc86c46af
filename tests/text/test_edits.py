import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.sentences.patterns import tagged
from fillerdet.language.glued_words import unglued
from fillerdet.language.vocabulary import plain_word
from fillerdet.text.tagging.edits import proposed_edits, tags_of
from fillerdet.text.tagging.guards import is_refused, narrowed
from fillerdet.text.tagging.tagger import windows_of
from fillerdet.text.tagging.tags import TEXT_LABELS


def left(marked, **lowered):
    """What stays of a text, if a tagger is sure of its brackets but for the `lowered` scores of some words."""
    text = tagged(marked)
    scores = np.array([[float(tag == label) for label in TEXT_LABELS] for tag in text.tags])
    scores *= [[lowered.get(word.strip(",."), 1)] for word in text.words]
    edits = [narrowed(edit, text.words, "en") for edit in proposed_edits([*map(plain_word, text.words)], scores)]
    for edit in edits:
        edit.is_refused = is_refused(edit, text.words, "en", is_open=False)
    tags = tags_of(edits, len(scores), dict.fromkeys(TEXT_LABELS, 0.6))
    return " ".join(word for word, tag in zip(text.words, tags, strict=True) if tag.label == "keep")


def test_a_doubtful_correction_stays_whole_but_for_its_fillers():
    marked = "go [left,] <uh,> {I mean,} right"
    assert left(marked) == "go right"
    assert left(marked, left=0.45) == left(marked, left=0.25) == "go left, I mean, right"


@pytest.mark.parametrize(
    ("marked", "meant"),
    [
        ("it is [six,] {no,} seven", "it is seven"),
        ("it was [up 5%,] {sorry,} 6%", "it was up 6%"),
        ("it is [two,] two days", "it is two days"),
        ("ask [Ann,] {sorry,} the cook", "ask the cook"),
        ("[she didn't,] she doesn't eat", "she doesn't eat"),
        ("[Buy 12 eggs.] {Scratch that.}", ""),
    ],
)
def test_a_fact_goes_where_it_is_said_again_or_plainly_replaced(marked, meant):
    assert left(marked) == meant


@pytest.mark.parametrize(
    "marked",
    [
        "it is [six,] seven",
        "give [20 milligrams,] {no,} 40",
        "take [two tablets,] {no,} alcohol",
        "[I do not] I do agree",
        "ask [Ann,] the cook",
        "it is six, {no,} seven",
        "it is six, {I mean,} seven",
        "is it [East] {or} West",
        "we took it [in] for a repair.",
        "we went [to the]",
    ],
)
def test_a_fact_that_nothing_replaces_and_half_a_correction_stay(marked):
    assert left(marked).split() == list(tagged(marked).words)


@pytest.mark.parametrize("token", ["re-read", "t-test", "so-so", "A-A-A", "ha-ha-ha", "1,000", "a.b/c--d", "D-day"])
def test_a_word_with_a_hyphen_is_not_split(token):
    assert unglued(token) == [token]


@given(st.text("aIu\u2014m-.,w", max_size=12))
def test_split_words_join_up_again(token):
    assert "".join(unglued(token)) == token


@given(st.integers(0, 300))
def test_windows_cover_each_word_once(count):
    assert [at for core, _ in windows_of(count) for at in range(count)[core]] == [*range(count)]
    assert all(window.stop - window.start <= 64 for _, window in windows_of(count))
