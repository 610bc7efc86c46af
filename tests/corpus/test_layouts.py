import csv
from collections import defaultdict

import pytest
import soundfile

from fillerdet import FillerdetError
from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.split import with_splits
from fillerdet.corpus.summary import summarise
from tests.label_files import write_rows, write_textgrid


def spans_by_name(folder):
    return {recording.path.stem: tuple(map(tuple, recording.spans)) for recording in read_corpus(folder).recordings}


def test_labels_in_a_parallel_folder(tmp_path, record):
    for speaker, label in (("s1", "uh"), ("s2", "um")):
        record(f"audio/{speaker}/a.wav", 5)
        (tmp_path / "labels" / speaker).mkdir(parents=True)
        (tmp_path / "labels" / speaker / "a.txt").write_text(f"1\t2\t{label}\n")
    found = {recording.path.parent.name: recording.spans[0].label for recording in read_corpus(tmp_path).recordings}
    assert found == {"s1": "uh", "s2": "um"}


def test_what_nobody_labelled_is_no_negative(tmp_path, record):
    for name in ("partly", "clean", "unlabelled"):
        record(f"{name}.wav")
    (tmp_path / "partly.txt").write_text("10\t20\tdone\n11\t12\tuh\n")
    (tmp_path / "clean.txt").touch()
    assert spans_by_name(tmp_path) == {"partly": ((0, 10, "unsure"), (11, 12, "uh"), (20, 70, "unsure")), "clean": ()}
    corpus = read_corpus(tmp_path)
    assert corpus.labels == ("uh",)
    assert "left out: unlabelled.wav" in summarise(corpus)


def test_folders_of_clips(tmp_path, record):
    for name in ("Uh/1.wav", "erm/2.wav", "words/3.wav", "misc/4.wav"):
        record(name, 0.5)
    assert spans_by_name(tmp_path) == {"1": ((0, 0.5, "uh"),), "2": ((0, 0.5, "um"),), "3": ()}
    assert "misc" in summarise(read_corpus(tmp_path))


@pytest.mark.parametrize("columns", ["label_full_vocab,label_consolidated_vocab", "fullvoc_label,consolidated_label"])
def test_podcastfillers_as_downloaded(tmp_path, record, columns):
    for name in (
        "episode_wav/validation/A show_Ep. 1.wav",
        "episode_mp3/validation/A show_Ep. 1.mp3",
        "clip_wav/extra/0.wav",
    ):
        record(f"audio/{name}", 10)
    rows = [(1, "Uh", "Uh"), (3, "Words", "Words"), (5, "Like", "None"), (7, "Laughter", "Laughter")]
    (tmp_path / "metadata").mkdir()
    (tmp_path / "metadata/PodcastFillers.csv").write_text(
        f"clip_name,pfID,{columns},podcast_filename,event_start_inepisode,event_end_inepisode,event_start_inclip,"
        "event_end_inclip,clip_start_inepisode,clip_end_inepisode,duration,confidence,episode_split_subset,clip_split_subset\n"
        + "".join(
            f"0.wav,0,{full},{short},A show_Ep. 1,{at},{at + 0.5},0.25,0.75,0,1,0.5,1,validation,extra\n"
            for at, full, short in rows
        )
    )
    corpus = read_corpus(tmp_path)
    (episode,) = corpus.recordings
    assert (episode.path.suffix, episode.split) == (".wav", "dev")
    assert [tuple(span) for span in episode.spans if span.label != "unsure"] == [
        (1, 1.5, "uh"),
        (5, 5.5, "maybe:nonverbal"),
        (7, 7.5, "nonverbal"),
    ]
    assert sum(span.end - span.start for span in episode.spans if span.label == "unsure") == 8
    assert "non-commercial" in summarise(corpus)


def test_whole_speakers_are_held_out(tmp_path, record):
    rows = [f"{record(f'{number}.wav', 3).name},1,2,uh,speaker{number % 5}\n" for number in range(15)]
    (tmp_path / "labels.csv").write_text("file,start,end,label,speaker\n" + "".join(rows))
    corpus = with_splits(read_corpus(tmp_path))
    training, held_out = ({recording.speakers for recording in corpus.in_split(split)} for split in ("train", "dev"))
    assert (len(training), len(held_out), training & held_out) == (4, 1, set())


def test_a_folder_without_labels_says_what_it_needs(tmp_path, record):
    record("a.wav", 1)
    with pytest.raises(FillerdetError, match="found no manifest"):
        read_corpus(tmp_path)
    (tmp_path / "labels.xlsx").touch()
    with pytest.raises(FillerdetError, match="save the sheet as CSV"):
        read_corpus(tmp_path)


def test_the_real_calls_give_identical_events_in_three_layouts(real_corpus, tmp_path):
    events = defaultdict(list)
    with (real_corpus / "events.csv").open() as file:
        for row in csv.DictReader(file):
            events[row["file"]].append((float(row["start"]), float(row["end"]), row["label"]))
    with (real_corpus / "recordings.csv").open() as file:
        calls = [row["file"] for row in csv.DictReader(file) if (row["source"], row["split"]) == ("phone", "train")]
    praat, audacity, manifest = folders = [tmp_path / name for name in ("praat", "audacity", "manifest")]
    rows = ["file,start,end,label"]
    for call in calls:
        audio, spans = real_corpus / call, events[call]
        for folder in folders:
            folder.mkdir(exist_ok=True)
            (folder / audio.name).symlink_to(audio)
        write_textgrid(praat / f"{audio.stem}.TextGrid", {"fillers": spans}, soundfile.info(audio).duration)
        write_rows(audacity / f"{audio.stem}.txt", "{start}\t{end}\t{label}", spans)
        rows += [f"{audio.name},{start},{end},{label}" for start, end, label in spans] or [f"{audio.name},,,"]
    (manifest / "labels.csv").write_text("\n".join(rows))

    seen = [
        {
            (recording.path.name, recording.split, tuple(map(tuple, recording.spans)))
            for recording in with_splits(read_corpus(folder)).recordings
        }
        for folder in folders
    ]
    assert seen[0] == seen[1] == seen[2]
    assert sorted(span for _, _, spans in seen[0] for span in spans) == sorted(
        span for call in calls for span in events[call]
    )
