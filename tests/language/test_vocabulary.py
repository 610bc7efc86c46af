import pytest

from fillerdet import clean
from fillerdet.language.vocabulary import VOCABULARY


@pytest.mark.parametrize(
    ("language", "filler", "meaning"),
    [
        ("da", "øh", "uh"),
        ("de", "ähm", "um"),
        ("pt", "ãh", "uh"),
        ("ru", "эм", "um"),
        ("ja", "えーと", "uh"),
        ("zh", "呃", "uh"),
    ],
)
def test_cleaning_and_the_corpus_readers_know_the_same_fillers(language, filler, meaning):
    assert clean(f"abc {filler} def", language=language) == "abc def"
    assert VOCABULARY.meaning_among_words(filler, english=False) == meaning


@pytest.mark.parametrize("word", ["y", "hum", "Ahn", "anu"])
def test_a_filler_that_is_a_word_elsewhere_is_speech_to_the_readers(word):
    assert VOCABULARY.meaning_among_words(word, english=False) == "speech"


@pytest.mark.parametrize(("language", "text"), [("de", "Er kommt um acht."), ("pt", "Tenho um carro em casa.")])
def test_um_and_er_stay_where_they_are_words(language, text):
    assert clean(text, language=language) == text
