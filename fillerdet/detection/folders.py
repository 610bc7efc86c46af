"""Detecting into a folder, with a file for each recording. A second run does only what is left."""

from pathlib import Path

from fillerdet.core.errors import passed_to
from fillerdet.core.version import __version__
from fillerdet.detection.recordings import Recordings
from fillerdet.formats.output import Output
from fillerdet.runtime.progress import OnProgress
from fillerdet.runtime.resume import ResumeCache


def detect_into_folder(
    recordings: Recordings, output: Output, jobs: int | None, on_progress: OnProgress
) -> tuple[int, int]:
    """Write a result for each recording. Returns how many were written, and how many were already done."""
    assert output.folder
    settings = repr((__version__, recordings.detector.fingerprint, output.format.name, output.timeline))
    done, planned, skipped, written = ResumeCache(output.folder, settings), {}, 0, 0

    def check(file: Path, job: dict[str, str]) -> None:
        if not done.is_unedited(file, job):
            output.check(file)

    for path, file in zip(recordings.paths, output.files_for(recordings.paths), strict=True):
        job = done.job(path)
        if not output.overwrite and done.is_done(file, job):
            skipped += 1
            continue
        with passed_to(recordings.on_error):
            check(file, job)
            planned[path] = file, job

    for conversation in recordings.conversations(on_progress, jobs, only=planned):
        for detection in (detection for detection in conversation.detections() if detection.path in planned):
            file, job = planned[detection.path or ""]
            with passed_to(recordings.on_error):
                check(file, job)
                # A damaged file stays undone, so that every run reports it.
                done.write(file, job, output.encode([detection], file), is_complete=not detection.damage)
                written += 1
    return written, skipped
