from functools import partial
from itertools import product
from random import Random

from fillerdet import clean, evaluate, train
from fillerdet.language.vocabulary import spelling
from fillerdet.text.tagging.tagger import BUNDLED_TAGGERS, read_lexicon
from fillerdet.training.text.language import TAUGHT_THRESHOLDS
from fillerdet.training.text.network import TaggerSize
from fillerdet.training.text.synthetic import Synthesizer


def test_fine_tuning_learns_a_marker_of_the_users_own(tmp_path):
    parts = product(["We took", "They sold", "I saw", "She wants"], ["the red", "a small", "my old"], ["car", "boat"])
    rows = [f"{who} basically {which} {what}.\t{who} {which} {what}.\n" for who, which, what in parts]
    (tmp_path / "pairs.tsv").write_text("verbatim\tclean\n" + "".join(rows))
    result = train(tmp_path / "pairs.tsv", tmp_path / "model", task="text", max_steps=30)
    assert result.gains["any"].after > result.gains["any"].before
    assert clean("He found basically the big house.", model=tmp_path / "model") == "He found the big house."
    figures = evaluate(tmp_path / "pairs.tsv", task="text", model=tmp_path / "model")["sources"]["pairs"]
    assert figures["any f1"] == result.gains["any"].after


def test_synthetic_disfluencies_leave_the_fluent_words_in_order():
    words = "We tried the new microphone last week, and it sounded better. The problem was the rain.".split()
    synthesizer = Synthesizer(read_lexicon(BUNDLED_TAGGERS / "en")[1], "en", [words], Random(0))
    texts = [synthesizer.disfluent(words) for _ in range(200)]
    for tagged in texts:
        assert [spelling(word) for word, tag in tagged if tag == "keep"] == [*map(spelling, words)]
    assert {tag for tagged in texts for _, tag in tagged} == {
        "keep",
        "filler",
        "marker",
        "repeat",
        "repair",
        "fragment",
    }


def test_a_new_language_learns_repeats_from_fluent_text_alone(tmp_path):
    parts = product(["Ayer", "Hoy", "Luego"], ["compramos", "vimos", "vendió"], ["una casa", "un barco", "el coche"])
    (tmp_path / "fluent.txt").write_text("".join(f"{' '.join(words)} en la ciudad.\n" for words in parts), "utf-8")
    (tmp_path / "transcripts.txt").write_text("Hoy vimos, eh, un un barco en la ciudad.\n")
    train(
        tmp_path,
        tmp_path / "model",
        task="text",
        language="es",
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        max_steps=300,
    )
    assert (
        clean("Hoy vimos, eh, una una casa en la ciudad.", model=tmp_path / "model")
        == "Hoy vimos una casa en la ciudad."
    )


def test_a_teacher_learns_from_labels_in_the_language_and_in_another(tmp_path, monkeypatch):
    # The usual steps cost less with networks that fit so small a corpus.
    narrow = partial(TaggerSize, learned_words=200, channels=48, recurrent_channels=32)
    monkeypatch.setattr("fillerdet.training.text.language.TaggerSize", narrow)
    monkeypatch.setattr("fillerdet.training.text.teacher.MOST_LAYERS", 1)
    parts = product(
        ["Hier", "Puis", "Ensuite"], ["on achète", "je vois", "il vend"], ["une maison", "un bateau", "le vélo"]
    )
    fluent = [f"{' '.join(words)} dans la ville." for words in parts]
    french = "".join(f"{text.replace(' dans', ' quoi dans')}\t{text}\n" for text in fluent * 6)
    (tmp_path / "french.tsv").write_text(f"verbatim\tclean\n{french}", "utf-8")
    (tmp_path / "english.tsv").write_text("verbatim\tclean\n" + "we we saw the um yacht\twe saw the yacht\n" * 9)
    model, encoder = tmp_path / "model", "sentence-transformers/all-MiniLM-L6-v2"
    result = train(tmp_path, model, task="text", language="fr", start="none", encoder=encoder)
    assert "9 labelled texts in other languages" in result.summary
    settings, lexicon = read_lexicon(model)
    assert "yacht" not in lexicon.ids
    assert settings.thresholds["repair"] == TAUGHT_THRESHOLDS["repair"]
    assert (
        clean("Puis, euh, je je vois un vélo quoi dans la ville.", model=model) == "Puis je vois un vélo dans la ville."
    )


def test_a_language_with_a_tagger_begins_anew_from_plain_text(tmp_path):
    (tmp_path / "fluent.txt").write_text("Il fait beau ce matin.\n" * 30)
    assert "30 fluent lines" in train(tmp_path, tmp_path / "model", task="text", language="fr", dry_run=True).summary
