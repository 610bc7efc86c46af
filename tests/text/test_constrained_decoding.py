from collections import Counter
from random import Random

import pytest

from fillerdet.runtime.pretrained import pretrained_tokenizer
from fillerdet.text.rewriting.constrained_decoding import SaidWords, Speller, identity, places_of
from fillerdet.text.rewriting.rewriter import Rewriting, placed, sentences_of
from fillerdet.text.tagging.tags import Tag

KEPT = Tag("keep", 0)


@pytest.fixture(scope="module")
def speller():
    return Speller(pretrained_tokenizer("google-t5/t5-small"))


@pytest.mark.parametrize(
    "text",
    [
        "Where is Paris, no, Lyon, not Paris?",
        "the the their theirs there's a an another",
        'He said "U.S.A., 1,000.50" ... to Łukasz <extra_id_0> ?',
    ],
)
@pytest.mark.slow
def test_whatever_a_model_chooses_was_said_as_often(speller, text):
    said, random = SaidWords(text.split(), speller), Random(0)
    assert said.is_legible
    for _ in range(300):
        written = []
        while speller.end not in written:
            written.append(random.choice(sorted(said.allowed_after(written))))
        assert not Counter(map(identity, said.read(written))) - Counter(map(identity, text.split()))


@pytest.mark.slow
def test_any_order_of_the_said_words_can_be_written(speller):
    said, wanted = SaidWords("Where is Paris, no, Łódź, not Paris?".split(), speller), ["Łódź", "is", "where?"]
    pieces = speller.sentence(wanted)
    assert all(piece in said.allowed_after(pieces[:at]) for at, piece in enumerate(pieces))
    assert said.read(pieces) == wanted
    assert said.read(pieces[:-1]) is None


@pytest.mark.slow
def test_words_that_look_alike_to_the_model_are_not_given_to_it(speller):
    assert not SaidWords(["东京", "no", "北京"], speller).is_legible
    assert not SaidWords(["an", "</s>", "tag"], speller).is_legible


def test_of_two_takes_the_last_is_kept():
    assert places_of("we go".split(), "we we go".split()) == [1, 2]
    assert places_of("b c a x".split(), "a b c".split()) == [1, 2, 0, None]


def test_moved_words_fill_the_places_of_those_that_stay():
    tokens = "How many soldiers were there, um, armies?".split()
    tags = [KEPT] * 5 + [Tag("filler", 1), KEPT]
    new, moved = placed(Rewriting("How many armies were there um?".split(), 0.9), tokens, tags)
    assert [tag.label for tag in new] == ["keep", "keep", "repair", "keep", "keep", "filler", "keep"]
    assert moved == {0: "How", 1: "many", 3: "armies", 4: "were", 6: "there"}


def test_a_sign_that_stands_alone_is_not_lost():
    new, moved = placed(Rewriting(["Où?"], 0.9), "Quand non où ?".split(), [KEPT] * 4)
    assert ([tag.label for tag in new], moved) == (["repair", "repair", "keep", "keep"], {})


def test_a_correction_stays_with_the_sentence_before_it():
    tokens = "Who won? Sorry, who lost? We did.".split()
    tags = [KEPT, KEPT, Tag("marker", 0.9), *[KEPT] * 4]
    assert [*sentences_of(tokens, tags)] == [slice(0, 5), slice(5, 7)]
    assert max(part.stop - part.start for part in sentences_of(["on"] * 500, [KEPT] * 500)) <= 60
