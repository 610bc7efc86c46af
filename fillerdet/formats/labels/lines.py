"""The lines of a label file that has one label a line."""

from collections.abc import Iterator
from pathlib import Path

from fillerdet.runtime.files import read_text


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip(" \t,;"):
            yield f"{path}:{number}", line.strip()
