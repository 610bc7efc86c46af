"""Every format is read back by someone else's parser, where there is one."""

import csv
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import opentimelineio as otio
import pympi
import pysubs2
import pytest
from praatio import textgrid
from pyannote.database.util import load_rttm

from fillerdet import Detection, Event
from fillerdet.core.media import Video
from fillerdet.formats.stored.result import read_result
from fillerdet.formats.timelines.timecode import TimelineOptions
from fillerdet.formats.writers import FORMATS, Destination, format_for

EVENTS = (Event(0.0, 0.3, "uh", 0.97), Event(64.6, 65.04, "um", 0.99), Event(9000.5, 9001.0, "nonverbal", 0.95))
PLAIN = Detection("/media/talk.mov", 9001.0, EVENTS, ("uh", "um", "nonverbal"))
SPANS = [(event.start, event.end, event.label) for event in EVENTS]
AWKWARD_TEXT = '=1+1, "so" <b> & えと'
AWKWARD = Detection(f"{AWKWARD_TEXT}.wav", 10, (Event(1, 2, AWKWARD_TEXT, 1),), (AWKWARD_TEXT,))


@pytest.fixture
def written(tmp_path):
    def write(name, detection=PLAIN, **options):
        path = tmp_path / f"out{FORMATS[name].extension}"
        path.write_bytes(FORMATS[name].encode([detection], Destination(timeline=TimelineOptions(**options))))
        return path

    return write


def table(path, delimiter=","):
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter=delimiter))


def seconds(text):
    return round(sum(float(field) * 60**power for power, field in enumerate(reversed(text.split(":")))), 3)


def subtitles(path):
    return [(cue.start / 1000, cue.end / 1000, cue.plaintext) for cue in pysubs2.load(str(path))]


READERS = {
    "csv": lambda path: [(float(row["start"]), float(row["end"]), row["label"]) for row in table(path)],
    "json": lambda path: [(event.start, event.end, event.label) for event in read_result(path)[0].events],
    "audacity": lambda path: [
        (float(start), float(end), text)
        for start, end, text in (line.split("\t") for line in path.read_text("utf-8").splitlines())
    ],
    "textgrid": lambda path: list(map(tuple, textgrid.openTextgrid(str(path), False).getTier("fillers").entries)),
    "eaf": lambda path: [
        (start / 1000, end / 1000, text)
        for start, end, text in pympi.Eaf(str(path)).get_annotation_data_for_tier("fillers")
    ],
    "rttm": lambda path: [
        (span.start, round(span.end, 3), label)
        for annotation in load_rttm(path).values()
        for span, _, label in annotation.itertracks(True)
    ],
    "srt": subtitles,
    "vtt": subtitles,
    "reaper": lambda path: [(seconds(row["Start"]), seconds(row["End"]), row["Name"]) for row in table(path)],
    "audition": lambda path: [
        (seconds(row["Start"]), round(seconds(row["Start"]) + seconds(row["Duration"]), 3), row["Name"])
        for row in table(path, "\t")
    ],
}


@pytest.mark.parametrize("name", READERS)
def test_times_and_labels_come_back(written, name):
    assert READERS[name](written(name)) == SPANS


@pytest.mark.parametrize("name", sorted(set(READERS) - {"rttm"}))
def test_no_events_is_still_a_valid_file(written, name):
    path = written(name, replace(PLAIN, events=()))
    assert path.read_bytes() == b"" if name == "srt" else READERS[name](path) == []


@pytest.mark.parametrize("name", ["json", "audacity", "textgrid", "eaf"])
def test_awkward_text_is_unchanged(written, name):
    assert READERS[name](written(name, AWKWARD)) == [(1, 2, AWKWARD_TEXT)]


@pytest.mark.parametrize("name", ["csv", "reaper", "audition"])
def test_a_spreadsheet_sees_no_formula(written, name):
    assert READERS[name](written(name, AWKWARD)) == [(1, 2, "'" + AWKWARD_TEXT)]


def test_a_file_name_is_no_formula_and_still_a_path(written):
    assert table(written("csv", AWKWARD))[0]["file"] == f"./{AWKWARD_TEXT}.wav"


def test_subtitles_show_tags_as_text(written):
    assert subtitles(written("srt", AWKWARD))[0][2].replace("\N{WORD JOINER}", "") == AWKWARD_TEXT
    assert "&lt;b&gt; &amp;" in written("vtt", AWKWARD).read_text("utf-8")


def test_rttm_keeps_its_ten_fields(written):
    assert len(written("rttm", AWKWARD).read_text("utf-8").split()) == 10


def test_overlapping_events_go_on_separate_tiers(written):
    both = replace(PLAIN, events=(Event(1, 2, "uh", 1), Event(1.8, 3, "um", 1)))
    assert len(textgrid.openTextgrid(str(written("textgrid", both)), False).tiers) == 2


def timeline_markers(path, rate):
    """(frame from the media's start, name) of each marker, and the timeline's first frame."""
    if path.suffix == ".fcpxml":
        root = ElementTree.parse(path)
        origin = Fraction(root.find(".//asset-clip").get("start")[:-1])
        found = [
            ((Fraction(marker.get("start")[:-1]) - origin) * rate, marker.get("value"))
            for marker in root.iter("marker")
        ]
        return found, Fraction(root.find(".//sequence").get("tcStart")[:-1]) * rate
    timeline = otio.adapters.read_from_file(str(path))
    found = [(marker.marked_range.start_time.value, marker.name) for marker in timeline.tracks.markers]
    return found, round(timeline.global_start_time.value)


RATES = [
    ("24000/1001", "01:00:00:00", 86_400),
    ("25", "10:00:00:00", 900_000),
    ("30000/1001", "01:00:00;00", 107_892),
    ("60000/1001", "01:00:00;00", 215_784),
]


@pytest.mark.parametrize("name", ["premiere", "fcpxml", "otio"])
@pytest.mark.parametrize(("fps", "timecode", "first_frame"), RATES)
def test_timelines_are_right_in_the_third_hour(written, name, fps, timecode, first_frame):
    path = written(name, replace(PLAIN, video=Video(fps, 1280, 720, timecode)))
    expected = [(round(event.start * Fraction(fps)), event.label) for event in EVENTS]
    assert timeline_markers(path, Fraction(fps)) == (expected, first_frame)


@pytest.mark.parametrize(("fps", "timecode", "first_frame"), RATES)
def test_edl_is_right_in_the_third_hour(written, fps, timecode, first_frame):
    path = written("edl", fps=fps, timecode=timecode)
    lines = [line for line in path.read_text().splitlines() if not line.startswith(" |")]
    clips = otio.adapters.read_from_string("\n".join(lines), "cmx_3600", rate=float(Fraction(fps))).find_clips()
    assert [clip.source_range.start_time.value - first_frame for clip in clips] == [
        round(event.start * Fraction(fps)) for event in EVENTS
    ]
    assert " |C:ResolveColorRed |M:um |D:" in path.read_text()


def test_another_reader_opens_the_fcpxml(written):
    path = written("fcpxml", replace(PLAIN, video=Video("25", 1280, 720)))
    (clip,) = otio.adapters.read_from_file(str(path)).find_clips()
    assert [marker.name for marker in clip.markers] == [event.label for event in EVENTS]
    # This reader rounds down after a division in floating point.
    frames = [marker.marked_range.start_time.value for marker in clip.markers]
    assert frames == pytest.approx([round(event.start * 25) for event in EVENTS], abs=1)


@pytest.mark.parametrize("name", ["premiere", "fcpxml", "otio"])
def test_timelines_keep_awkward_text(written, name):
    assert timeline_markers(written(name, AWKWARD), 24)[0] == [(24, AWKWARD_TEXT)]


def test_the_extension_picks_the_format(tmp_path):
    names = {"a.CSV": "csv", "a.txt": "audacity", "a.xml": "premiere", "a.textgrid": "textgrid"}
    assert {name: format_for(tmp_path / name).name for name in names} == names
