"""The `write_report` function."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fillerdet.audio.finding import as_paths, distinct_names, is_in_shell_order, natural_order
from fillerdet.core.errors import FillerdetError, OnError, reraise
from fillerdet.detection.detector import Detector
from fillerdet.detection.recordings import Recordings
from fillerdet.prosody.committee import load_committee
from fillerdet.report.page import page, section_of
from fillerdet.results.detection import DamagedAudioError, Detection
from fillerdet.runtime.files import StrPath, check_free, check_not_input, write_whole
from fillerdet.runtime.progress import OnNote, OnProgress, ignore


def write_report(
    audio: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    events: StrPath | Detection | Iterable[StrPath | Detection] = (),
    conversation: bool | None = None,
    hesitation_model: StrPath | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = ignore,
    on_note: OnNote = ignore,
    on_error: OnError = reraise,
    **detection: Any,
) -> bool:
    """Write an HTML report on the recordings' fluency.

    Returns whether any could be read. The options are those of `stats`.
    """
    path, problems = Path(output), []
    if path.suffix.lower() not in (".html", ".htm"):
        raise FillerdetError(f"{path}: the page's name must end in .html")
    check_free(path, overwrite)

    def note_problem(error: FillerdetError) -> None:
        problems.extend([] if isinstance(error, DamagedAudioError) else [str(error)])
        on_error(error)

    audio = as_paths(audio)
    # A trend through weeks 1, 10 and 2 comes from a pattern such as *.wav, and nobody means it.
    if len(audio) > 2 and is_in_shell_order(audio):
        audio.sort(key=natural_order)
    committee, detector = load_committee(hesitation_model), Detector.from_options(detection)
    recordings = Recordings(
        audio, detector, events=events, conversation=conversation, on_note=on_note, on_error=note_problem
    )
    check_not_input(path, recordings.inputs)
    names = dict(zip(recordings.paths, distinct_names(recordings.paths, with_suffix=True), strict=True))
    sections = [
        section_of(", ".join(names[track.path] for track in group.tracks), group, committee)
        for group in recordings.conversations(on_progress)
    ]
    # The page may be shared, so it names no folders that it need not.
    for audio_path, name in names.items():
        problems = [problem.replace(audio_path, name) for problem in problems]
    if sections:
        write_whole(path, page(sections, problems).encode(), overwrite)
    return bool(sections)
