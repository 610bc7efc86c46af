"""The page's server. It listens on loopback, and answers only its own page."""

import json
import secrets
import shutil
import sys
from collections.abc import Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from fillerdet.audio.finding import distinct_names
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.writers import FORMATS
from fillerdet.review.exports import CUTS, export_cut, export_labels
from fillerdet.review.playback import as_cut, excerpt_wav
from fillerdet.review.session import ReviewSession, new_id

PAGE_FOLDER = Path(__file__).parent / "page"
PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
PAGE_FILES = {
    path.relative_to(PAGE_FOLDER).as_posix(): path for path in PAGE_FOLDER.rglob("*") if path.suffix in PAGE_TYPES
}
LARGEST_REQUEST_BYTES = 20_000_000
KEPT_EXPORTS = 2
HEADERS = {
    "Content-Security-Policy": "default-src 'self' blob: data:; script-src 'self'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, sessions: Sequence[ReviewSession], port: int, scratch: Path) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.sessions = {str(number): session for number, session in enumerate(sessions)}
        self.scratch, self.downloads = scratch, dict[str, Path]()
        # Loopback is open to every user of the machine, so the address holds a secret.
        self.token = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}/"

    def names(self) -> list[str]:
        paths = [path for session in self.sessions.values() for path in session.paths]
        names = dict(zip(paths, distinct_names(paths, with_suffix=True), strict=True))
        return [", ".join(names[path] for path in session.paths) for session in self.sessions.values()]

    def export(self, session: ReviewSession, revision: str, kind: str) -> dict[str, Any]:
        """Each in a folder of its own, so that two tabs cannot get each other's."""
        for key in list(self.downloads)[:-KEPT_EXPORTS]:
            shutil.rmtree(self.downloads.pop(key).parent, ignore_errors=True)
        key = new_id()
        self.downloads[key], lines = (export_cut if kind in CUTS else export_labels)(
            session, revision, kind, self.scratch / key
        )
        return {"key": key, "lines": lines}

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # The page drops excerpts that it has moved past.
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: ReviewServer

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        token, _, route = address.path.removeprefix("/").partition("/")
        if not (self.is_from_own_page() and secrets.compare_digest(token.encode(), self.server.token.encode())):
            return self.send_json({"error": "open the address that fillerdet printed"}, HTTPStatus.FORBIDDEN)
        try:
            self.answer(route or "index.html", dict(parse_qsl(address.query)))
        except ConnectionError:
            raise
        except (FillerdetError, OSError) as error:
            self.send_json({"error": str(error)}, HTTPStatus.UNPROCESSABLE_ENTITY)
        except (LookupError, TypeError, ValueError, OverflowError, AttributeError, RecursionError) as error:
            self.send_json({"error": f"not understood: {error}"}, HTTPStatus.BAD_REQUEST)

    do_POST = do_GET

    def is_from_own_page(self) -> bool:
        """The Host check stops a foreign name that resolves to loopback."""
        host = self.headers["Host"] or ""
        return (
            host.partition(":")[0] in ("127.0.0.1", "localhost")
            and self.headers["Origin"] in (None, f"http://{host}")
            and self.headers["Sec-Fetch-Site"] in (None, "none", "same-origin")
        )

    def answer(self, route: str, query: dict[str, str]) -> None:
        number, _, action = route.partition("/")
        session = self.server.sessions.get(number)
        match self.command, action if session else route:
            case "GET", name if name in PAGE_FILES:
                self.send(PAGE_FILES[name].read_bytes(), f"{PAGE_TYPES[PAGE_FILES[name].suffix]}; charset=utf-8")
            case "GET", "recordings":
                formats = {name: writer.title for name, writer in FORMATS.items()}
                self.send_json({"recordings": self.server.names(), "cuts": CUTS, "formats": formats})
            case "GET", "review" if session:
                self.send_json(session.state())
            case "GET", "revision" if session:
                session.current()
                self.send_json(session.revision)
            case "GET", "progress" if session:
                self.send_json(session.progress)
            case "GET", "excerpt" if session:
                self.send(excerpt_wav(session, float(query["start"]), float(query["end"])), "audio/wav")
            case "GET", "as-cut" if session:
                self.send(as_cut(session, query["id"]), "audio/wav")
            case "POST", "decisions" if session:
                self.send_json(session.decide(**self.posted()))
            case "POST", "export" if session:
                self.send_json(self.server.export(session, **self.posted()))
            case "GET", "download" if query["key"] in self.server.downloads:
                with (path := self.server.downloads[query["key"]]).open("rb") as file:
                    self.start_download(path.name, path.stat().st_size)
                    shutil.copyfileobj(file, self.wfile)
            case _:
                self.send_json({"error": "there is no such thing here"}, HTTPStatus.NOT_FOUND)

    def posted(self) -> dict[str, Any]:
        length = int(self.headers["Content-Length"])
        if not 0 <= length <= LARGEST_REQUEST_BYTES:
            raise ValueError("the request is too large")
        return json.loads(self.rfile.read(length))

    def start(self, status: HTTPStatus, kind: str, length: int, **headers: str) -> None:
        self.send_response(status)
        for name, value in {**HEADERS, "Content-Type": kind, "Content-Length": str(length), **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def start_download(self, name: str, length: int) -> None:
        disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}
        self.start(HTTPStatus.OK, "application/octet-stream", length, **disposition)

    def send(self, content: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.start(status, kind, len(content))
        self.wfile.write(content)

    def send_json(self, value: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send(json.dumps(value).encode(), "application/json", status)
