"""The HTTP server behind both pages. It listens on loopback, and answers only requests from its own page."""

import json
import secrets
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from fillerdet.core.errors import FillerdetError, plain_message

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


class LocalServer(ThreadingHTTPServer):
    def __init__(self, port: int, handler: type["LocalHandler"]) -> None:
        try:
            super().__init__(("127.0.0.1", port), handler)
        except OSError as error:
            raise FillerdetError(f"port {port}: {error.strerror}") from error
        # Loopback is open to every user of the machine, so the address holds a secret.
        self.token = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # The page drops excerpts that it has moved past.
            super().handle_error(request, client_address)


class LocalHandler(BaseHTTPRequestHandler):
    server: LocalServer
    first_page = "index.html"

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        token, _, route = address.path.removeprefix("/").partition("/")
        if not (self.is_from_own_page() and secrets.compare_digest(token.encode(), self.server.token.encode())):
            return self.send_json({"error": "open the address that fillerdet printed"}, HTTPStatus.FORBIDDEN)
        try:
            if self.command == "GET" and (file := PAGE_FILES.get(route or self.first_page)):
                return self.send(file.read_bytes(), f"{PAGE_TYPES[file.suffix]}; charset=utf-8")
            self.answer(route, dict(parse_qsl(address.query)))
        except ConnectionError:
            raise
        except (FillerdetError, OSError) as error:
            self.send_json({"error": plain_message(error)}, HTTPStatus.UNPROCESSABLE_ENTITY)
        except (LookupError, TypeError, ValueError, OverflowError, AttributeError, RecursionError) as error:
            self.send_json({"error": f"not understood: {error}"}, HTTPStatus.BAD_REQUEST)

    do_POST = do_GET

    def is_from_own_page(self) -> bool:
        """Return whether the request is same-origin. The Host check stops a foreign name that resolves to loopback."""
        host = self.headers["Host"] or ""
        return (
            host.partition(":")[0] in ("127.0.0.1", "localhost")
            and self.headers["Origin"] in (None, f"http://{host}")
            and self.headers["Sec-Fetch-Site"] in (None, "none", "same-origin")
        )

    def answer(self, route: str, query: dict[str, str]) -> None:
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

    def send(self, content: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.start(status, kind, len(content))
        self.wfile.write(content)

    def send_json(self, value: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send(json.dumps(value).encode(), "application/json", status)
