"""Finding the recording that a label file or a manifest's row means."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from fillerdet.errors import FillerdetError
from fillerdet.media_files import is_media

LOSSLESS_SUFFIXES = (".wav", ".flac")


def plain(name: str) -> str:
    """Macs store accents apart from their letters, Windows ignores case, and RTTM has no spaces."""
    return unicodedata.normalize("NFC", name).casefold().replace(" ", "_")


class AudioFinder:
    def __init__(self, media: Sequence[Path]) -> None:
        self.by_stem = defaultdict(list)
        for path in media:
            self.by_stem[plain(path.stem)].append(path)

    def find(self, name: str, label_file: Path, where: str) -> Path | None:
        """`name` may be a path from another machine, or lack its extension."""
        written = PurePosixPath((unquote(name) if name.startswith("file:") else name).replace("\\", "/"))
        direct = Path(os.path.normpath(label_file.parent / written))
        if direct != label_file and os.path.isfile(direct):
            return direct
        has_extension = is_media(Path(written))
        namesakes = self.by_stem.get(plain(written.stem if has_extension else written.name), [])
        if not namesakes:
            return None
        folders = {plain(part) for part in direct.parent.parts}

        def closeness(path: Path) -> tuple[bool, int, bool, bool]:
            shared = len(folders & {plain(part) for part in path.parent.parts})
            same_kind = path.suffix.lower() == written.suffix.lower()
            return path.parent == direct.parent, shared, same_kind, path.suffix.lower() in LOSSLESS_SUFFIXES

        best = max(map(closeness, namesakes))
        nearest = [path for path in namesakes if closeness(path) == best]
        if len({path.parent for path in nearest}) > 1:
            raise FillerdetError(f"{where}: {name!r} could be {nearest[0]} or {nearest[-1]}; name it with its folder")
        return nearest[0]
