"""Serve the page on this computer alone, for `knn play` and `knn draw`.

Any web page that the user has open can send requests to 127.0.0.1, and so can other users of
the computer. So the address contains a random key, and nothing is served without it.
"""

import json
import os
import secrets
import socket
import sys
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePosixPath
from socketserver import ThreadingTCPServer
from typing import Any

from knn_scratch.errors import InputError
from knn_scratch.playground import protocol
from knn_scratch.playground.digits import DigitReader
from knn_scratch.playground.page import page_files

HOST = "127.0.0.1"
HOST_NAMES = (HOST, "localhost")
# Not from `mimetypes`: on Windows it reads the registry, where .js is often plain text.
CONTENT_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
LINGER = 2  # seconds for which the rest of a refused request is read and thrown away


class Server(ThreadingTCPServer):
    """Listens on `port`, or on any free one if that is 0. The page is at `address`."""

    daemon_threads = True
    request_queue_size = 64  # a browser asks for all the page's files at once
    allow_reuse_address = os.name != "nt"  # on Windows it would let two servers share a port

    def __init__(
        self, settings: dict[str, Any], reader: protocol.ReaderSource, port: int = 0
    ) -> None:
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port} ({error.strerror}); choose another port."
            ) from error
        self.key = secrets.token_urlsafe(16)
        self.address = f"http://{HOST}:{self.server_address[1]}/{self.key}/"
        self.files = page_files(settings)
        self._reader = reader
        self._loading = threading.Lock()

    def reader(self) -> DigitReader:
        """Return the digit reader. If it is still being fitted for another request, wait."""
        with self._loading:
            return self._reader()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Report a fault, unless it is only that the browser has closed its tab."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"  # keeps the connection open during a drag
    disable_nagle_algorithm = True  # which would hold each reply back for 40 ms
    timeout = 60

    def do_GET(self) -> None:
        name = self._file_name()
        if name is None:
            self._refuse_stranger()
        elif content := self.server.files.get(name):
            self._send(HTTPStatus.OK, CONTENT_TYPES[PurePosixPath(name).suffix], content)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such file.")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        size = int(length) if length.isdecimal() and len(length) < 20 else None
        name = self._file_name()
        if name is None:
            self._refuse_stranger()
        elif name != "answer":
            self._refuse(HTTPStatus.NOT_FOUND, "Requests go to the page's address plus 'answer'.")
        elif size is None:
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "The request needs a Content-Length.")
        elif size > protocol.MOST_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, protocol.TOO_LARGE)
        else:
            reply = protocol.answer(self.rfile.read(size), self.server.reader)
            status = HTTPStatus.BAD_REQUEST if reply.startswith('{"error"') else HTTPStatus.OK
            self._send(status, "application/json", reply.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Keep quiet: a drag makes dozens of requests a second."""

    def _file_name(self) -> str | None:
        """Return what is asked for, or None if the request does not come from our page."""
        host = self.headers.get("Host", "")
        key, slash, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        is_ours = (
            secrets.compare_digest((key + slash).encode(), f"{self.server.key}/".encode())
            and host.partition(":")[0] in HOST_NAMES
            and self.headers.get("Origin") in (None, f"http://{host}")
        )
        return (name or "index.html") if is_ours else None

    def _refuse_stranger(self) -> None:
        self._refuse(
            HTTPStatus.FORBIDDEN,
            "Only the page that the command opened may use this server. "
            "Open the whole address that it printed; the address is new each time.",
        )

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self.close_connection = True
        self._send(status, "application/json", json.dumps({"error": reason}).encode())
        # Closing with data unread would reset the connection, and the sender would miss the reason.
        deadline = time.monotonic() + LINGER
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
            self.connection.settimeout(LINGER)
            while self.connection.recv(2**16) and time.monotonic() < deadline:
                pass

    def _send(self, status: HTTPStatus, content_type: str, content: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        if self.close_connection:
            self.send_header("Connection", "close")
        for name, value in HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
