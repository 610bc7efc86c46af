"""Finding the recordings in a folder."""

import os
import unicodedata
from pathlib import Path

AUDIO_EXTENSIONS = (
    "aac ac3 aif aifc aiff amr ape au bwf caf dts flac m4a m4b mka mp2 mp3 oga ogg opus sph spx w64 wav wave wma wv"
)
VIDEO_EXTENSIONS = "3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts webm wmv"
MEDIA_SUFFIXES = {f".{each}" for each in f"{AUDIO_EXTENSIONS} {VIDEO_EXTENSIONS}".split()}


def is_media(path: Path) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES


def files_under(folder: Path) -> list[Path]:
    """Sorted, without hidden files. Linked folders are followed, each once."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=reraise):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        if real not in seen:
            found += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        seen.add(real)
    return found


def reraise(error: OSError) -> None:
    raise error


def media_under(folder: Path) -> list[Path]:
    return [path for path in files_under(folder) if is_media(path)]


def comparable_name(name: str) -> str:
    """Macs store accents apart from their letters, Windows ignores case, and RTTM has no spaces."""
    return unicodedata.normalize("NFC", name).casefold().replace(" ", "_")
