import json
from pathlib import Path

import pytest

from experiments.sentences.patterns import drawn, read_sentences
from fillerdet import FillerdetError, clean, evaluate
from fillerdet.corpus.text import read_text_corpus
from fillerdet.evaluation.text import exact_repeats, text_figures
from fillerdet.language.vocabulary import plain_words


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


@pytest.mark.parametrize(("language", "source", "margin"), [("en", "meeting", 0.05), ("fr", "french", 0.1)])
def test_real_speech_beats_deleting_exact_repeats(real_corpus, language, source, margin):
    path = real_corpus.parent / f"text/{source}-dev.jsonl"
    texts = read_text_corpus(path)
    baseline = text_figures(texts, [exact_repeats(text.words) for text in texts])["edited f1"]
    found = evaluate(path, task="text", language=language)["sources"][source]["edited f1"]
    assert found > max(baseline + margin, {"en": 0.72, "fr": 0.6}[language])


def test_a_later_version_is_refused(tmp_path):
    for name in ("words.txt", "model.json"):
        (tmp_path / name).write_text(json.dumps({"format": "fillerdet-tagger", "version": 99}))
    with pytest.raises(FillerdetError, match="needs a newer fillerdet"):
        clean("so", model=Path(tmp_path))


def test_french_has_a_tagger_of_its_own():
    assert clean("Je, je pense que, euh, c'est, c'est vrai.", language="fr-FR") == "Je pense que c'est vrai."
    assert clean("Il a, euh, volé un, une baguette.", language="fr-FR") == "Il a volé une baguette."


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


def test_fluent_sentences_with_a_trigger_stay():
    sentences = [" ".join(text.words) for text in read_sentences("fluent-dev")]
    changed = [text for text in sentences if clean(text) != text]
    assert len(changed) <= 0.03 * len(sentences), changed


def test_no_pattern_of_training_gives_a_sentence_that_is_measured_on():
    trained = {tuple(plain_words(text.words)) for text in drawn("fluent-train", "slots", 5000)}
    assert not trained & {tuple(plain_words(text.words)) for text in read_sentences("fluent-test")}


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("And then she, like, just left.", "And then she just left."),
        ("It was, er, fine.", "It was fine."),
        ("Erm, we left. Hmm, I wonder.", "We left. I wonder."),
        ("I was\u2014um\u2014thinking of you.", "I was thinking of you."),
        ("I was \u2014 um \u2014 thinking of you.", "I was thinking of you."),
        ("Um...I don't know.", "I don't know."),
        ("I w-w-want to go.", "I want to go."),
        ("I-I-I never said so.", "I never said so."),
        ("It is the the the best one.", "It is the best one."),
        ("[UM] I think [UH] it works.", "I think it works."),
        ("Give 20 milligrams, correction, 40 milligrams.", "Give 40 milligrams."),
        ("Email the vendor on Monday. Scratch that. Email them on Friday.", "Email them on Friday."),
        ("Use a 35 mm, uh, lens.", "Use a 35 mm lens."),
    ],
)
def test_the_plain_cases_are_cleaned(said, meant):
    assert clean(said) == meant


def test_a_correction_is_never_taken_out_in_part():
    said = "Set an alarm for six, no wait, seven."
    assert clean(said, labels="marker") == said == clean(said, keep="six") == clean(said, keep=["no wait"])
    assert clean(said, labels="repair") == "Set an alarm for seven."


def test_an_edit_under_the_threshold_stays_and_is_listed():
    said = "Set an alarm for six, no wait, seven."
    (confidence,) = {word.confidence for word in clean(said).removed}
    result = clean(said, threshold=1)
    assert result == said or confidence == 1
    assert [word.word for word in (*result.doubtful, *result.removed)] == ["six,", "no", "wait,"]


@pytest.mark.parametrize("options", [{"threshold": 2}, {"threshold": "high"}, {"keep": 3}, {"keep": [None]}])
def test_bad_options_are_refused(options):
    with pytest.raises(FillerdetError, match=next(iter(options))):
        clean("so", **options)


@pytest.mark.parametrize("text", ["Jeg er her.", "Comprei um carro.", "Um acht."])
def test_short_text_in_another_language_is_left_alone(text):
    assert clean(text) == text


def test_a_foreign_line_in_an_english_text_is_left_alone():
    text = "We, um, talked for an hour about the new house.\nEu tenho um carro.\nThen we went home for the night."
    assert clean(text) == text.replace(", um,", "")


@pytest.mark.parametrize("text", ["I write C plus plus.", "Um", "okay um so", "Um, £5."])
def test_short_english_is_taken_as_english(text):
    clean(text, on_note=pytest.fail)


def test_scratch_that_takes_back_a_long_sentence_wherever_it_falls():
    wrong = "Please send the signed contract and all of the invoices from last year to our office in Leeds before noon."
    for count in range(0, 12, 2):
        before = "It rained all week. " * count
        assert clean(f"{before}{wrong} Scratch that. Keep them for now.") == f"{before}Keep them for now."


def test_the_lowest_threshold_leaves_fluent_words():
    assert clean("It rained, um, all week.", threshold=0) == "It rained all week."
