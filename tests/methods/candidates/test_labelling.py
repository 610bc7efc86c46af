import pytest

from fillerdet import Event, FillerdetError
from fillerdet.core.labels import Span
from fillerdet.core.words import Word
from fillerdet.labelling.alignment import Places, places_in
from fillerdet.labelling.labeller import Labels, corpus_label
from fillerdet.labelling.output import CorpusWriter
from fillerdet.labelling.raw import raw_recordings

HEARD = [Word(at, at + 0.25, word) for at, word in enumerate(["so", "we", "had", "cough", "and", "it", "hurt"], 1)]


def test_written_fillers_and_missed_words_are_placed_between_their_neighbours():
    places = places_in("P: Uh, so... um, we had a cough {laugh} and it hurt.", HEARD, 8)
    assert places == Places([Span(0, 1, "uh"), Span(1.25, 2, "um")], [Span(3.25, 4, "a")])


def test_a_transcript_of_something_else_places_nothing():
    assert places_in("The um weather was a bit cold for the time of year", HEARD, 8) == Places([], [])


@pytest.mark.parametrize(
    ("event", "label"),
    [
        (Event(1, 1.4, "um", 0.9), "um"),
        (Event(1, 1.4, "um", 0.5), "unsure"),
        (Event(3.4, 3.8, "uh", 0.99), "unsure"),
        (Event(1, 1.4, "nonverbal", 0.5), "maybe:nonverbal"),
    ],
)
def test_doubt_is_marked(event, label):
    assert corpus_label(event, Places([], [Span(3.25, 4, "a")])) == label


def test_transcripts_come_from_a_table_or_from_namesakes(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.wav").touch()
    (tmp_path / "Transcripts.csv").write_text('Study 2\n\nFile;Transcript\nA;"so; um"\na.wav;"we\ntried"\n')
    (tmp_path / "b.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nuh\n")
    (tmp_path / "recordings.csv").write_text("file,split,speaker\nc.wav,dev,p1\n")
    found = [(recording.text, recording.split, recording.speaker) for recording in raw_recordings(tmp_path)]
    assert found == [("so; um we\ntried", "", ""), ("uh\n", "", ""), ("", "dev", "p1")]
    (tmp_path / "Transcripts.csv").write_text("file,text\ngone.wav,so\n")
    with pytest.raises(FillerdetError, match="there is no recording"):
        raw_recordings(tmp_path)


def test_a_stopped_run_keeps_what_it_finished(tmp_path):
    (tmp_path / "a.wav").touch()
    (recording,) = raw_recordings(tmp_path)
    labels = Labels(3, [Event(1, 1.4, "um", 0.9)], [Span(0.5, 2, "um")])
    CorpusWriter(tmp_path, "one model").remembered(recording, lambda: labels)
    assert CorpusWriter(tmp_path, "one model").remembered(recording, pytest.fail) == labels
    assert CorpusWriter(tmp_path, "another").remembered(recording, lambda: Labels(3, [], [])).events == []
