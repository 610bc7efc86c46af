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

from fillerdet.core.errors import FillerdetError
from fillerdet.formats.writers import FORMATS
from fillerdet.review.session import ReviewSession

PAGE_FOLDER = Path(__file__).parent / "page"
PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
PAGE_FILES = {
    path.relative_to(PAGE_FOLDER).as_posix(): path for path in PAGE_FOLDER.rglob("*") if path.suffix in PAGE_TYPES
}
LARGEST_REQUEST_BYTES = 20_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self' blob: data:; script-src 'self'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, sessions: Sequence[ReviewSession], port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.sessions = {str(number): session for number, session in enumerate(sessions)}
        # Loopback is open to every user of the machine, so the address holds a secret.
        self.token = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}/"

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
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            self.send_json({"error": f"not recording_from: {error}"}, HTTPStatus.BAD_REQUEST)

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
                names = [Path(each.audio).name for each in self.server.sessions.values()]
                self.send_json({"recordings": names, "formats": list(FORMATS)})
            case "GET", "review" if session:
                self.send_json(session.opened())
            case "GET", "progress" if session:
                self.send_json(session.progress)
            case "GET", "excerpt" | "as-cut" as kind if session:
                sound = session.excerpt if kind == "excerpt" else session.as_cut
                self.send(sound(float(query["start"]), float(query["end"])), "audio/wav")
            case "POST", "decisions" if session:
                session.decide(**self.posted())
                self.send_json("saved")
            case "GET", "export" if session:
                name, content = session.export(query["format"])
                self.start_download(name, len(content))
                self.wfile.write(content)
            case "POST", "cut" if session:
                self.send_json(session.cut(**self.posted()))
            case "GET", "cut" if session and session.cut_file:
                with session.cut_file.open("rb") as file:
                    self.start_download(session.cut_file.name, session.cut_file.stat().st_size)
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
