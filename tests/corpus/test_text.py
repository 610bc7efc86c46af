import json

import pytest

from fillerdet import FillerdetError
from fillerdet.corpus.text import aligned_tags, read_text_corpus

SAID, MEANT = "so the the plan, um, works", "so the plan works"
TAGS = ["keep", "removed", "keep", "keep", "removed", "keep"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.jsonl": json.dumps({"words": SAID.split(), "tags": TAGS})},
        {"a.csv": f'verbatim,clean\n"{SAID}",{MEANT}\n'},
        {"a.csv": f"My pairs\n\nDisfluent;Fluent\n{SAID};{MEANT}\n;\n"},
        {"a.conll": "".join(f"{word}\t{tag}\n" for word, tag in zip(SAID.split(), TAGS, strict=True))},
        {"verbatim.txt": SAID, "clean.txt": MEANT},
    ],
)
def test_every_layout_gives_the_same_tags(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert [(text.words, text.tags) for text in read_text_corpus(tmp_path)] == [(SAID.split(), TAGS)]


def test_what_was_reworded_is_unsure():
    assert aligned_tags("we gonna go".split(), "we will go".split()) == ["keep", "unsure", "keep"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"verbatim.txt": "a\nb", "clean.txt": "a"}, "has 2 lines"),
        ({"a.jsonl": '{"words": ["a"], "tags": []}'}, "1 words have 0 tags"),
        ({"a.jsonl": '{"words": ["a"], "tags": ["noun"]}'}, "'noun' is no tag"),
        ({"a.csv": f"verbatim,clean\n{SAID},{MEANT}"}, "more cells than the header"),
        ({"notes.txt": "nothing to learn from"}, "found no tagged words"),
    ],
)
def test_a_bad_corpus_names_its_cause(tmp_path, files, cause):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(FillerdetError, match=cause):
        read_text_corpus(tmp_path)
