"""Showing a site to this machine alone."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from formbook.errors import FormbookError

LOOPBACK = "127.0.0.1"


class _Handler(SimpleHTTPRequestHandler):
    def parse_request(self) -> bool:
        """A page elsewhere can point its own name at loopback, and the folder may hold a .git."""
        if not super().parse_request():
            return False
        local = self.headers.get("Host", "").partition(":")[0] in (LOOPBACK, "localhost")
        hidden = "/." in unquote(urlsplit(self.path).path)
        if hidden or not local:
            self.send_error(404)
        return local and not hidden

    def log_message(self, format: str, *args: object) -> None:
        pass


def server(folder: Path, port: int) -> ThreadingHTTPServer:
    """Port 0 takes any free one."""
    try:
        return ThreadingHTTPServer((LOOPBACK, port), partial(_Handler, directory=str(folder)))
    except (OSError, OverflowError) as error:
        raise FormbookError(f"--port {port} cannot be used ({error}). Choose another.") from None
