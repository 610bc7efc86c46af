import pytest

from fillerdet import FillerdetError
from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.summary import summarise
from fillerdet.language.vocabulary import Vocabulary
from tests.label_files import timed, write_textgrid

ENGLISH = timed("well um I think that er the umbrella is &-uh broken")
PHONES = timed("W EH L AH M AY TH IH NG K DH AE T ER", 0.08)
GERMAN = timed("er kommt äh um acht ähm nach Hause")


@pytest.fixture
def read(tmp_path, record):
    def read(tiers, vocabulary=None, asked=()):
        record("a.wav")
        write_textgrid(tmp_path / "a.TextGrid", tiers)
        corpus = read_corpus(tmp_path, vocabulary, asked)
        return {span.start: span.label for span in corpus.recordings[0].spans}, summarise(corpus)

    return read


@pytest.mark.parametrize(
    ("meaning", "spellings"),
    [
        ("uh", "uh UH er Ah [UH] <uh> {uh} &-uh äh ÄH euh uhhh Uh,"),
        ("um", "um uhm erm &-um ähm Umm..."),
        ("nonverbal", "breath [LAUGH] &=laughs {cough} Laughter lip_smack"),
        ("speech", "uh-huh mm-hmm"),
        (None, "umbrella a like"),
    ],
)
def test_spellings(meaning, spellings):
    assert {Vocabulary().meaning(written) for written in spellings.split()} == {meaning}


def test_the_word_tier_is_read_and_the_phone_tier_is_not(read):
    assert read({"1": PHONES, "2": ENGLISH})[0] == {2: "um", 6: "uh", 10: "uh"}


@pytest.mark.parametrize("asked", [(), ("segments",)])
def test_a_phone_tier_is_never_taken(read, asked):
    with pytest.raises(FillerdetError, match="phones"):
        read({"segments": PHONES}, asked=asked)


def test_speakers_tiers_are_merged_unless_one_is_picked(read):
    tiers = {"A": [(1, 1.3, "uh")], "B": [(5, 5.3, "um")]}
    assert read(tiers)[0] == {1: "uh", 5: "um"}
    assert read(tiers, asked=["b"])[0] == {5: "um"}
    with pytest.raises(FillerdetError, match="their tiers are 'A', 'B'"):
        read(tiers, asked=["C"])


def test_german_words_are_pointed_out_not_guessed(read):
    labels, summary = read({"words": GERMAN})
    assert labels == {1: "unsure", 3: "uh", 4: "unsure", 6: "um"}
    assert "May be words" in summary
    assert read({"words": GERMAN}, Vocabulary({"er": "speech", "um": "speech"}))[0] == {3: "uh", 6: "um"}


def test_unknown_labels_are_listed_and_can_become_classes(read):
    tiers = {"events": timed("uh um Like uh まあ")}
    labels, summary = read(tiers)
    assert (labels[3], labels[5]) == ("unsure", "unsure")
    assert "Like, まあ" in summary
    labels, _ = read(tiers, Vocabulary({"まあ": "eto"}, ["like"]))
    assert (labels[3], labels[5]) == ("like", "eto")
