import pytest

from fillerdet import FillerdetError, LiveCleaner, clean

TALK = (
    "So I think the the plan is, um, fine for now. Set a timer for ten, I mean fifteen minutes. "
    "Then remind me to call Mom tomorrow, or rather on Sunday, and we can all go home for the night."
)


def kept(settled):
    return [own.word for own in settled if own.label == "keep"]


@pytest.mark.parametrize("delay", [1, 2, 4, 16])
def test_each_word_is_settled_within_the_delay_and_no_edit_in_part(delay):
    live, settled = LiveCleaner(delay=delay), []
    for count, word in enumerate(TALK.split(), start=1):
        settled += live.feed(word)
        assert len(settled) >= count - delay
    settled += live.finish()
    assert [own.word for own in settled] == TALK.split()
    text = " ".join(kept(settled))
    assert "a timer for fifteen" in text or "a timer for ten, I mean fifteen" in text
    assert "call Mom on Sunday" in text or "call Mom tomorrow, or rather on Sunday" in text


@pytest.mark.parametrize("form", [str, str.split, lambda text: iter(text.split())])
def test_it_takes_out_what_clean_does(form):
    live = LiveCleaner()
    settled = live.feed(form(TALK)) + live.finish()
    assert [own.word for own in settled if own.label != "keep"] == [word.word for word in clean(TALK).removed]
    assert "for fifteen minutes. Then remind me to call Mom on Sunday," in " ".join(kept(settled))


def test_it_keeps_what_it_is_told_to():
    live = LiveCleaner(keep="um")
    assert kept(live.feed(["it", "is", "um", "uh", "late"]) + live.finish()) == ["it", "is", "um", "late"]


@pytest.mark.parametrize("words", [None, 3, b"so", ["so", 3]])
def test_it_takes_only_text(words):
    with pytest.raises(FillerdetError, match="a word or a list of words"):
        LiveCleaner().feed(words)
