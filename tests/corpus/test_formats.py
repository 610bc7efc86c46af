"""Every kind of label file, clean and as people save it, gives the same events."""

import re

import pytest

from fillerdet import Detection, Event, FillerdetError
from fillerdet.corpus.reader import read_corpus
from fillerdet.formats.writers import FORMATS, Destination
from tests.label_files import write_eaf, write_rows, write_textgrid

SPANS = [(1.25, 1.5, "äh"), (3.5, 4.25, "Breath"), (62.5, 63.25, "um")]
EXPECTED = ((1.25, 1.5, "uh"), (3.5, 4.25, "nonverbal"), (62.5, 63.25, "um"))

WRITERS = {
    "labels.csv": lambda path: write_rows(path, "a.wav,{start},{end},{label}", SPANS, "file,start,end,label\n"),
    "labels.tsv": lambda path: write_rows(
        path, "{label}\ta\t{start}\t{length}", SPANS, "Class\tFile name\tOnset (s)\tDuration\n"
    ),
    "labels.jsonl": lambda path: write_rows(
        path, '{{"file": "a.wav", "start": {start}, "end": {end}, "label": "{label}"}}', SPANS
    ),
    "a.txt": lambda path: write_rows(path, "{start}\t{end}\t{label}\n\\\t100.0\t200.0", SPANS),
    "a.TextGrid": lambda path: write_textgrid(path, {"events": SPANS}),
    "a.textgrid": lambda path: write_textgrid(path, {"events": SPANS}, form="short_textgrid"),
    "a.eaf": lambda path: write_eaf(path, SPANS),
    "all.rttm": lambda path: write_rows(path, "SPEAKER a 1 {start} {length} <NA> <NA> {label} <NA> <NA>", SPANS),
    "all.ctm": lambda path: write_rows(path, "a A {start} {length} {label} 0.9", SPANS, ";; aligned\n"),
}
TABLES = ("labels.csv", "labels.tsv", "a.txt", "all.rttm", "all.ctm")


def spans_in(folder):
    (recording,) = read_corpus(folder).recordings
    return tuple(map(tuple, recording.spans))


@pytest.fixture
def saved(tmp_path, record):
    def save(name, change=str, encoding="utf-8"):
        record("a.wav")
        WRITERS[name](path := tmp_path / name)
        path.write_bytes(change(path.read_text("utf-8")).encode(encoding))
        return tmp_path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", WRITERS)
def test_encodings_with_windows_line_ends_and_empty_rows(saved, name, encoding):
    assert spans_in(saved(name, lambda text: text.replace("\n", "\r\n\r\n"), encoding)) == EXPECTED


def decimal_commas(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";"))


CHANGES = {
    "title": lambda text: "Fillers in our study\n\n" + text,
    "decimal commas": decimal_commas,
    "clock times": lambda text: text.replace("62.5", "1:02.5").replace("63.25", "00:01:03.250"),
    "upper case": str.upper,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_type_them(saved, name, change):
    assert spans_in(saved(name, CHANGES[change])) == EXPECTED


def test_milliseconds_named_in_the_header(tmp_path, record):
    record("a.wav")
    (tmp_path / "labels.csv").write_text("file,start_ms,end_ms,label\na.wav,1250,1500,uh\n")
    assert spans_in(tmp_path) == EXPECTED[:1]


@pytest.mark.parametrize("name", ["csv", "json", "audacity", "textgrid", "eaf", "rttm", "reaper", "audition"])
def test_our_own_exports(tmp_path, record, name):
    detection = Detection(
        str(record("a.wav")), 70, tuple(Event(*span, 0.9) for span in EXPECTED), ("uh", "um", "nonverbal")
    )
    (tmp_path / f"a{FORMATS[name].extension}").write_bytes(FORMATS[name].encode([detection], Destination()))
    assert spans_in(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.wav,69,71,uh", "past the end of a.wav"),
        ("a.wav,5,4,uh", "before the start"),
        ("a.wav,-1,4,uh", "negative"),
        ("a.wav,1250,1500,uh", "milliseconds"),
        ("a.wav,soon,4,uh", "not a time"),
        ("a.wav,nan,4,uh", "not a time"),
        ("a.wav,1,25,1,5,uh", "more cells"),
        ('a.wav,"1,250",1.5,uh', "decimal or thousands"),
        ("b.wav,1,2,uh", "no recording 'b.wav'"),
    ],
)
def test_a_bad_row_is_named(tmp_path, record, row, cause):
    record("a.wav")
    (tmp_path / "labels.csv").write_text(f"file,start,end,label\n{row}\n")
    with pytest.raises(FillerdetError, match=f"labels.csv:2: .*{cause}"):
        read_corpus(tmp_path)


@pytest.mark.parametrize("name", ["a.TextGrid", "a.eaf", "labels.jsonl"])
def test_a_file_that_breaks_off_is_named(saved, name):
    with pytest.raises(FillerdetError, match=name):
        read_corpus(saved(name, lambda text: text[: len(text) * 3 // 5]))
