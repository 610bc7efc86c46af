"""The HTTP routes of the review page."""

import shutil
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fillerdet.audio.finding import distinct_names
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.writers import FORMATS
from fillerdet.review.exports import CAPTIONS, CUTS, export_captions, export_cut, export_labels, mode_of
from fillerdet.review.items import new_id
from fillerdet.review.local import LocalHandler, LocalServer
from fillerdet.review.playback import as_cut, edited_part, excerpt_wav
from fillerdet.review.session import ReviewSession
from fillerdet.review.transcript import edit_words, paragraphs_of

KEPT_EXPORTS = 2


class ReviewServer(LocalServer):
    def __init__(self, sessions: Sequence[ReviewSession], port: int, scratch: Path) -> None:
        super().__init__(port, Handler)
        self.sessions = {str(number): session for number, session in enumerate(sessions)}
        self.scratch, self.downloads = scratch, dict[str, Path]()

    def names(self) -> list[str]:
        paths = [path for session in self.sessions.values() for path in session.paths]
        names = dict(zip(paths, distinct_names(paths, with_suffix=True), strict=True))
        return [", ".join(names[path] for path in session.paths) for session in self.sessions.values()]

    def export(self, session: ReviewSession, revision: str, kind: str) -> dict[str, Any]:
        """Write an export to its own folder, so that two tabs cannot download each other's.

        Returns its key and summary.
        """
        for key in list(self.downloads)[:-KEPT_EXPORTS]:
            shutil.rmtree(self.downloads.pop(key).parent, ignore_errors=True)
        key = new_id()
        write = export_cut if kind in CUTS else export_captions if kind in CAPTIONS else export_labels
        try:
            (self.scratch / key).mkdir(0o700, parents=True)
        except OSError as error:
            raise FillerdetError(
                f"the export cannot be written in {self.scratch.parent} ({str(error.strerror).lower()}); "
                "make room there, or start the review again with TMPDIR set to another folder"
            ) from error
        try:
            self.downloads[key], lines = write(session, revision, kind, self.scratch / key)
        except BaseException:
            shutil.rmtree(self.scratch / key, ignore_errors=True)
            raise
        return {"key": key, "lines": lines}


class Handler(LocalHandler):
    server: ReviewServer

    def answer(self, route: str, query: dict[str, str]) -> None:
        number, _, action = route.partition("/")
        session = self.server.sessions.get(number)
        # The page shows the plan of the export that its menu names.
        mode = mode_of(query.get("kind", ""))
        match self.command, action if session else route:
            case "GET", "recordings":
                formats = {name: writer.title for name, writer in FORMATS.items()}
                self.send_json(
                    {"recordings": self.server.names(), "cuts": CUTS, "captions": CAPTIONS, "formats": formats}
                )
            case "GET", "review" if session:
                self.send_json(session.state(mode))
            case "GET", "revision" if session:
                session.current()
                self.send_json(session.revision)
            case "GET", "progress" if session:
                self.send_json(session.progress)
            case "GET", "excerpt" if session:
                self.send(excerpt_wav(session, float(query["start"]), float(query["end"])), "audio/wav")
            case "GET", "as-cut" if session:
                self.send(as_cut(session, query["id"], mode), "audio/wav")
            case "POST", "decisions" if session:
                self.send_json(session.decide(**self.posted(), mode=mode))
            case "GET", "transcript" if session:
                session.current()
                self.send_json(paragraphs_of(session.words))
            case "GET", "edited" if session:
                self.send_json(edited_part(session, float(query["start"]), mode))
            case "POST", "words" if session:
                self.send_json(edit_words(session, **self.posted(), mode=mode))
            case "POST", "export" if session:
                self.send_json(self.server.export(session, **self.posted()))
            case "GET", "download" if query["key"] in self.server.downloads:
                with (path := self.server.downloads[query["key"]]).open("rb") as file:
                    self.start_download(path.name, path.stat().st_size)
                    shutil.copyfileobj(file, self.wfile)
            case _:
                super().answer(route, query)

    def start_download(self, name: str, length: int) -> None:
        disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}
        self.start(HTTPStatus.OK, "application/octet-stream", length, **disposition)
