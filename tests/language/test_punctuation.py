import pytest
from hypothesis import given
from hypothesis import strategies as st

from fillerdet.language.punctuation import repunctuated
from fillerdet.language.vocabulary import spelling


def without_marked(text):
    """Words with a * go."""
    tokens = text.split()
    return " ".join(
        filter(None, repunctuated([token.lstrip("*") for token in tokens], ["*" in token for token in tokens]))
    )


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("*Well, *we're *actually, *uh, we're getting ready.", "We're getting ready."),
        ("It was, *um, fine.", "It was fine."),
        ("It was, *uh, *the the plan.", "It was the plan."),
        ("Yes, *uh, we did.", "Yes, we did."),
        ("It works, *you *know. Then we left.", "It works. Then we left."),
        ("Did it work, *um?", "Did it work?"),
        ('He said, *"Um, no."', 'He said, "No."'),
        ("Apples, pears, *uh, plums and figs.", "Apples, pears, plums and figs."),
        ("*Um, iPhones are fine.", "iPhones are fine."),
        ("*i *i i think so", "i think so"),
        ("*Um.", ""),
    ],
)
def test_capitals_and_commas_are_mended(marked, expected):
    assert without_marked(marked) == expected


@given(st.lists(st.tuples(st.from_regex(r"""["(]?[A-Za-z]{1,4}[,.?;-]?[")]?""", fullmatch=True), st.booleans())))
def test_no_other_word_changes(pairs):
    texts = repunctuated([token for token, _ in pairs], [gone for _, gone in pairs])
    assert [*map(spelling, texts)] == ["" if gone else spelling(token) for token, gone in pairs]
