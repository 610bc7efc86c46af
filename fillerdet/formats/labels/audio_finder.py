"""Finding the recording that a label file or a manifest's row refers to."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from fillerdet.audio.finding import comparable_name, is_media
from fillerdet.core.errors import FillerdetError

LOSSLESS_SUFFIXES = (".wav", ".flac")


class AudioFinder:
    def __init__(self, media: Sequence[Path]) -> None:
        self.by_stem = defaultdict(list)
        for path in media:
            self.by_stem[comparable_name(path.stem)].append(path)

    def find(self, name: str, label_file: Path, where: str) -> Path | None:
        """Return the recording of that name, or None.

        `name` may be a path from another machine, or lack its extension.
        """
        written = PurePosixPath((unquote(name) if name.startswith("file:") else name).replace("\\", "/"))
        direct = Path(os.path.normpath(label_file.parent / written))
        if direct != label_file and os.path.isfile(direct):
            return direct
        has_extension = is_media(Path(written))
        namesakes = self.by_stem.get(comparable_name(written.stem if has_extension else written.name), [])
        if not namesakes:
            return None
        folders = {comparable_name(part) for part in direct.parent.parts}

        def closeness(path: Path) -> tuple[bool, int, bool, bool]:
            shared = len(folders & {comparable_name(part) for part in path.parent.parts})
            same_kind = path.suffix.lower() == written.suffix.lower()
            return path.parent == direct.parent, shared, same_kind, path.suffix.lower() in LOSSLESS_SUFFIXES

        best = max(map(closeness, namesakes))
        nearest = [path for path in namesakes if closeness(path) == best]
        if len({path.parent for path in nearest}) > 1:
            raise FillerdetError(f"{where}: {name!r} could be {nearest[0]} or {nearest[-1]}; name it with its folder")
        return nearest[0]
