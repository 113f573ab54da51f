"""Serves a workspace on loopback, only to a browser that has its secret URL."""

import json
import secrets
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, override

from blogcrawl.annotation.store import ConflictError
from blogcrawl.annotation.workspace import Workspace
from blogcrawl.resources import PACKAGE

STATIC_DIRECTORY = PACKAGE / "annotation/static"
STATIC_FILES = {
    "": ("index.html", "text/html"),
    "style.css": ("style.css", "text/css"),
    **{name: (name, "text/javascript") for name in ("app.js", "api.js", "keys.js", "page.js", "panels.js")},
}
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
MAX_REQUEST_BYTES = 32 * 1024 * 1024


class AnnotationServer(ThreadingHTTPServer):
    """Runs one action at a time, under `lock`. `url` includes the secret."""

    def __init__(self, workspace: Workspace, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _RequestHandler)
        self.workspace = workspace
        self.lock = threading.Lock()
        self.secret = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"


class _RequestHandler(BaseHTTPRequestHandler):
    server: AnnotationServer
    timeout = 60

    def do_GET(self) -> None:
        if (name := self._authorize_request()) is None:
            return
        if name not in STATIC_FILES:
            self._send_error(HTTPStatus.NOT_FOUND, "There is no such file.")
            return
        file_name, content_type = STATIC_FILES[name]
        self._send_reply(HTTPStatus.OK, (STATIC_DIRECTORY / file_name).read_bytes(), content_type)

    def do_POST(self) -> None:
        if (action := self._authorize_request()) is None:
            return
        if action not in Workspace.ACTIONS:
            self._send_error(HTTPStatus.NOT_FOUND, "There is no such action.")
            return
        try:
            arguments = self._read_json()
            with self.server.lock:
                reply = getattr(self.server.workspace, action)(**arguments)
        except ConflictError as error:
            self._send_error(HTTPStatus.CONFLICT, str(error))
        except OSError as error:
            self._send_error(
                HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.filename or action}: {error.strerror}."
            )
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            self._send_error(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._send_reply(HTTPStatus.OK, json.dumps(reply).encode(), "application/json")

    @override
    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, because request paths contain the secret."""

    def _authorize_request(self) -> str | None:
        """Return the path after the secret, or None after sending HTTP 403.

        The secret excludes other sites and other users of the machine. If it leaks, the Origin header still
        identifies another site, and the Host header a site whose name resolves to loopback.
        """
        host = self.headers.get("Host", "")
        secret, slash, remainder = self.path.removeprefix("/").partition("/")
        if (
            host.partition(":")[0] in ("127.0.0.1", "localhost")
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(f"{secret}{slash}".encode(), f"{self.server.secret}/".encode())
        ):
            return remainder
        self._send_error(HTTPStatus.FORBIDDEN, "Open the whole URL that `blogcrawl annotate` printed last.")
        return None

    def _read_json(self) -> Any:
        length = int(self.headers.get("Content-Length", 0))
        if self.headers.get_content_type() != "application/json" or not 0 < length <= MAX_REQUEST_BYTES:
            raise ValueError(f"The request body must be JSON of at most {MAX_REQUEST_BYTES >> 20} MB.")
        return json.loads(self.rfile.read(length))

    def _send_error(self, status: HTTPStatus, message: str) -> None:
        self._send_reply(status, message.encode(errors="replace"), "text/plain")

    def _send_reply(self, status: HTTPStatus, body: bytes, content_type: str) -> None:
        self.send_response(status)
        content_headers = {"Content-Type": f"{content_type}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (SECURITY_HEADERS | content_headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
