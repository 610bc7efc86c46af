import json
from pathlib import Path

import pytest

from fillerdet import FillerdetError, LiveCleaner, clean, evaluate
from fillerdet.text.tagger import BUNDLED_TAGGERS


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Well, we're actually, uh, we're getting ready.", "We're getting ready."),
        ("I think the the plan is, you know, fine.", "I think the plan is fine."),
        ("we need to we need to leave um soon", "we need to leave soon"),
        ("It's a differ- different thing.", "It's a different thing."),
        ("Book it on Monday, no, sorry, on Tuesday.", "Book it on Tuesday."),
        ("Set an alarm for six, no wait, seven.", "Set an alarm for seven."),
        ("It was, like, huge.", "It was huge."),
    ],
)
def test_disfluent_words_go(said, meant):
    assert clean(said) == meant


@pytest.mark.parametrize(
    "text",
    [
        "It was very, very hard.",
        "I know that that is so.",
        "She had had enough.",
        "We flew to Bora Bora.",
        "I like it.",
        "What it is is a problem.",
        "Tell everyone you know to meet face to face.",
        "They were rude- and it was their own mistake.",
        "Do you know what I mean?",
        "They took him to the ER.",
        "Call 555 555 0100, or five five five, oh one oh oh.",
        "Stop it. No, I mean it.",
        "Both pre- and post-war years count.",
    ],
)
@pytest.mark.parametrize("style", [str, lambda text: text if "ER" in text else text.lower().replace(",", "")])
def test_words_that_are_meant_stay(text, style):
    assert clean(style(text)) == style(text)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Buy milk, no sugar, and some bread."),
        ("en", "We will win this game. We will win this game."),
        ("fr", "Nous allons gagner ce match. Nous allons gagner ce match."),
        ("fr", "Il a plu toute la nuit. Il a fait beau le matin. On est partis."),
    ],
)
def test_what_punctuation_shows_to_be_meant_stays(language, text):
    assert clean(text, language=language) == text


def test_labels_choose_what_goes():
    said = "I think, um, the the plan is, you know, fine."
    assert clean(said, labels="um") == "I think the the plan is, you know, fine."
    assert [word.label for word in clean(said).removed] == ["filler", "repeat", "marker", "marker"]
    with pytest.raises(FillerdetError, match="no label breath"):
        clean(said, labels="breath")


def test_a_long_line_is_cleaned_like_a_short_one():
    assert clean(" ".join(["We tried the the new one, um, today."] * 300)) == " ".join(
        [clean("We tried the the new one, um, today.")] * 300
    )


@pytest.mark.parametrize(
    "text",
    ["Er kommt um acht Uhr, um die die Kinder zu holen.", "Eu tenho um carro e um cão que não é meu.", "えー、今日は"],
)
def test_another_language_is_left_alone(text):
    notes = []
    assert clean(text, on_note=notes.append) == text
    assert "not look like English" in notes[0]


def test_a_language_without_a_model_loses_its_fillers_and_plain_repeats():
    assert clean("Er kommt, äh, um acht und und geht.", language="de") == "Er kommt um acht und geht."


def test_the_live_form_settles_each_word_within_four_more():
    words = "so I think the the plan is um fine for now and we can go".split()
    live = LiveCleaner()
    settled = []
    for count, word in enumerate(words, start=1):
        settled += live.feed(word)
        assert len(settled) == max(0, count - 4)
    settled += live.finish()
    assert [word.word for word in settled] == words
    assert [word.label for word in settled][3:8] == ["repeat", "keep", "keep", "keep", "filler"]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_bundled_taggers_are_small(language):
    assert sum(path.stat().st_size for path in (BUNDLED_TAGGERS / language).iterdir()) < 12e6


def test_real_meetings_beat_deleting_exact_repeats(real_corpus):
    figures = evaluate(real_corpus.parent / "text/meeting-dev.jsonl", task="text")["sources"]["meeting"]
    assert figures["edited f1"] > 0.72


def test_a_later_version_is_refused(tmp_path):
    for name in ("words.txt", "model.json"):
        (tmp_path / name).write_text(json.dumps({"format": "fillerdet-tagger", "version": 99}))
    with pytest.raises(FillerdetError, match="needs a newer fillerdet"):
        clean("so", model=Path(tmp_path))


def test_french_has_a_tagger_of_its_own():
    assert clean("Je, je pense que, euh, c'est, c'est vrai.", language="fr-FR") == "Je pense que c'est vrai."


@pytest.mark.parametrize(
    "text",
    [
        "Nous nous levons à six heures.",
        "vous vous trompez de porte",
        "Il faut du bois, du sable et du ciment.",
        "On s'est retrouvé sans eau, ni gaz, ni téléphone.",
    ],
)
def test_french_words_that_are_meant_stay(text):
    assert clean(text, language="fr") == text


@pytest.mark.parametrize(
    ("language", "said", "meant"),
    [
        ("en", "text my brother no my cousin about the car", "text my cousin about the car"),
        ("fr", "Réserve un train pour Brest, non, pour Dijon.", "Réserve un train pour Dijon."),
        ("fr", "envoie le euh la facture à Hugo", "envoie la facture à Hugo"),
    ],
)
def test_a_spoken_command_loses_what_it_corrects(language, said, meant):
    assert clean(said, language=language) == meant


def test_real_french_beats_deleting_exact_repeats(real_corpus):
    figures = evaluate(real_corpus.parent / "text/french-dev.jsonl", task="text", language="fr")["sources"]["french"]
    assert figures["edited f1"] > 0.6
