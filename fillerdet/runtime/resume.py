"""Recording what produced each file in an output folder, so that a second run can skip finished work."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from fillerdet.runtime.files import StrPath, file_identity, write_whole

NOTES_FILE = ".fillerdet-done.jsonl"
FORMAT_VERSION = 1


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


class ResumeCache:
    """The record of one output folder. `settings` identifies the model and the options."""

    def __init__(self, folder: Path, settings: str) -> None:
        self.folder, self.settings = folder, settings
        self.path = folder / NOTES_FILE
        self.entries: dict[str, dict[str, Any]] = {}
        self.written: set[tuple[str, str, str]] = set()
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # A kill can cut the last line short.
                entry = json.loads(line)
                self.entries[entry["output"]] = entry
                self.written.add((entry["output"], entry["audio"], entry["content"]))

    def key(self, output: Path) -> str:
        return output.relative_to(self.folder).as_posix()

    def job(self, audio: StrPath, extra: str = "") -> dict[str, str]:
        """Take it before reading the audio: a file that grows meanwhile is then done again."""
        path = Path(audio).resolve()
        job = repr((file_identity(path), self.settings, extra)).encode() if os.path.isfile(path) else None
        return {"audio": digest(bytes(path)), "job": digest(job) if job else ""}

    def is_done(self, output: Path, job: dict[str, str]) -> bool:
        return (
            bool(job["job"])
            and os.path.exists(output)
            and job.items() <= self.entries.get(self.key(output), {}).items()
        )

    def is_unedited(self, output: Path, job: dict[str, str]) -> bool:
        """Return whether `output` is unchanged since we wrote it for this same recording."""
        return os.path.isfile(output) and (self.key(output), job["audio"], digest(output.read_bytes())) in self.written

    def write(self, output: Path, job: dict[str, str], content: bytes, is_complete: bool = True) -> None:
        # Noted before it is written, so that a kill between the two leaves no file that looks like a stranger's.
        self.note(output, job | {"job": ""}, content)
        write_whole(output, content)
        if is_complete:
            self.note(output, job, content)

    def note(self, output: Path, job: dict[str, str], content: bytes) -> None:
        entry = {"version": FORMAT_VERSION, "output": self.key(output), **job, "content": digest(content)}
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps(entry))
