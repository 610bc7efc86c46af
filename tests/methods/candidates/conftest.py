import json

import pytest

from fillerdet.core.words import Word

# The bundled sample's phrases. Its four fillers stand between them.
PHRASES = [
    (0.2, 2.7, "This voice is synthesized. So,"),
    (3.8, 6.5, "we tried the new microphone last week, and,"),
    (7.2, 10.25, "it sounded a lot better. The only problem was,"),
    (11.3, 14.3, "the rain on the umbrella. I think we should,"),
    (15.0, 15.9, "record it again."),
]


@pytest.fixture(scope="session")
def words():
    """Each takes its share of its phrase, by its length."""
    spans = []
    for start, end, text in PHRASES:
        step = (end - start) / (len(text) + 1)
        for word in text.split():
            spans.append(Word(round(start, 2), round(start + step * (len(word) + 1), 2), word))
            start += step * (len(word) + 1)
    return spans


@pytest.fixture
def transcript(tmp_path, words):
    """Writes words as Whisper does."""

    def write(spans=words, name="words.json"):
        entries = [{"word": f" {text}", "start": start, "end": end} for start, end, text, *_ in spans]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps({"text": "", "segments": [{"words": entries}]}))
        return tmp_path / name

    return write
