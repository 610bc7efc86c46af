"""Finding the recordings in a folder."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from fillerdet.core.errors import FillerdetError, OnError, reraise
from fillerdet.runtime.files import StrPath

AUDIO_EXTENSIONS = (
    "aac ac3 aif aifc aiff amr ape au bwf caf dts flac m4a m4b mka mp2 mp3 oga ogg opus sph spx w64 wav wave wma wv"
)
VIDEO_EXTENSIONS = "3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts webm wmv"
MEDIA_SUFFIXES = {f".{extension}" for extension in f"{AUDIO_EXTENSIONS} {VIDEO_EXTENSIONS}".split()}


def is_media(path: Path) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES


def natural_order(name: str) -> tuple[list[list[str]], str]:
    """Return a sort key that puts "week.wav" before "week 2.wav", and that before "week 10.wav"."""
    *folders, last = re.split(r"[/\\]", name.casefold())
    parts = [*folders, re.sub(r"\.[a-z][a-z\d]*$|\.3gp$", "", last)]
    return [[run.zfill(20) if run.isdigit() else run for run in re.split(r"(\d+)", part)] for part in parts], name


def is_in_shell_order(names: Sequence[str]) -> bool:
    """Return whether the names are as a shell sorts a pattern's matches: by letters, so that 10 comes before 2."""
    by_locale = sorted(names, key=lambda name: re.sub(r"[\W_]", "", name.casefold()))
    return list(names) in (sorted(names), by_locale)


def files_under(folder: Path, on_error: OnError = reraise) -> list[Path]:
    """List a folder's files recursively, in natural order, without hidden ones. Each linked folder is followed once."""

    def unreadable(error: OSError) -> None:
        on_error(FillerdetError(f"{error.filename}: {str(error.strerror).lower()}"))

    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=unreadable):
        real = os.path.realpath(parent)
        visible = (name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = [] if real in seen else sorted(visible, key=natural_order)
        if real not in seen:
            found += [Path(parent, name) for name in sorted(names, key=natural_order) if not name.startswith(".")]
        seen.add(real)
    return found


def media_under(folder: Path, on_error: OnError = reraise) -> list[Path]:
    return [path for path in files_under(folder, on_error) if is_media(path)]


def as_paths(paths: StrPath | Iterable[StrPath]) -> list[str]:
    listed = [paths] if isinstance(paths, str | os.PathLike) or not isinstance(paths, Iterable) else list(paths)
    if not all(isinstance(path, str | os.PathLike) for path in listed):
        raise FillerdetError(f"expected a path or a list of paths, not {type(paths).__name__}")
    return [os.fspath(path) for path in listed]


def recordings_in(names: Sequence[str], on_error: OnError = reraise, output: StrPath | None = None) -> list[str]:
    """Expand files and folders to a list of recordings, each once. A subfolder that is the `output` is skipped."""
    paths: dict[str, str] = {}
    for name in names:
        found = [str(path) for path in media_under(Path(name), on_error)] if os.path.isdir(name) else [name]
        if output and Path(name).resolve() in (folder := Path(output).resolve()).parents:
            found = [path for path in found if folder not in Path(path).resolve().parents]
        if not found:
            on_error(FillerdetError(f"{name}: the folder holds no audio or video files"))
        for path in found:
            paths.setdefault(os.path.abspath(path), path)
    return list(paths.values())


def is_pipe(path: str) -> bool:
    """Return whether the path is a pipe, or another input that can be read only once or only by this process."""
    return path == "-" or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)))


def distinct_names(recordings: Sequence[str], with_suffix: bool = False) -> list[str]:
    """Return a unique name for each recording: its stem, with as much of its folder and extension as is needed."""
    paths = [Path(os.path.abspath(recording)) for recording in recordings]
    namesakes = defaultdict(list)
    for index, path in enumerate(paths):
        namesakes[(path.name if with_suffix else path.stem).casefold()].append(index)
    names = [""] * len(paths)
    for indices in namesakes.values():
        shared = len(
            list(
                takewhile(
                    lambda parts: len(set(parts)) == 1,
                    zip(*(paths[index].parent.parts for index in indices), strict=False),
                )
            )
        )
        # The first part is the root, or a drive.
        relative = [Path(*(part.strip("/\\:") for part in paths[index].parts[shared:])) for index in indices]
        stems = [path.with_suffix("").as_posix() for path in relative]
        unique = not with_suffix and len({stem.casefold() for stem in stems}) == len(stems)
        for index, path, stem in zip(indices, relative, stems, strict=True):
            names[index] = stem if unique else path.as_posix()
    taken: set[str] = set()
    for index, name in enumerate(names):
        while name.casefold() in taken:  # Many disks do not tell letter case apart.
            name += "_"
        taken.add(name.casefold())
        names[index] = name
    return names


def comparable_name(name: str) -> str:
    """Normalise a file name for matching: macOS decomposes accents, Windows ignores case, and RTTM has no spaces."""
    return unicodedata.normalize("NFC", name).casefold().replace(" ", "_")
