"""Publishing competitions' forecasts as a static site."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import polars as pl

from formbook.errors import FormbookError, log
from formbook.forecasts.spec import FILES, ForecastSpec
from formbook.notes import for_python
from formbook.results import Result, plain
from formbook.site.charts.svg import Chart
from formbook.site.destination import Destination, Earlier
from formbook.site.edition import Edition
from formbook.site.folder import Folder, front_page
from formbook.site.pool_ratings import is_pool
from formbook.site.previews import remembered, site_address
from formbook.site.slugs import slugs

PORT = 8765
LOOPBACK = "127.0.0.1"

# What a pool uses, and the number of simulations, which cannot change its ratings.
_OF_A_POOL = {"competition", "results", "as_of", "model", "threads", "sims", *FILES}


@dataclass(frozen=True, repr=False)
class Site(Result):
    """A site that has been written.

    Attributes:
        path: Its folder.
        competitions: Each one's folder, title, and numbers of pages and files.
        charts: Every chart, by "folder/name".
        url: Its public address, if that is known.

    Example:
        >>> fb.publish("euro-2024", "euro", sims=100).competitions["folder"][0]
        'euro-2024'
    """

    path: Path
    competitions: pl.DataFrame
    charts: dict[str, Chart]
    notes: list[str]
    url: str | None = None

    def __repr__(self) -> str:
        return "\n".join(
            [*for_python(self.notes), f"Published in {self.path}", str(self.competitions)]
        )

    def to_frame(self) -> pl.DataFrame:
        return self.competitions

    def to_dict(self) -> dict[str, Any]:
        return {
            "out": str(self.path),
            "url": self.url,
            "competitions": self.competitions.to_dicts(),
            "notes": plain(self.notes),
        }

    def serve(self, port: int = PORT) -> None:
        """Show the site to this machine alone, until interrupted."""
        with server(self.path, port) as serving:
            address = f"http://{LOOPBACK}:{serving.server_port}/"
            log.warning(f"Serving {address} until Ctrl-C.")
            serving.serve_forever()


def write_site(
    specs: Sequence[ForecastSpec],
    out: str | PathLike[str],
    chosen: Sequence[str],
    replace: bool,
    url: str | None,
    credit: str | None,
    edit: Callable[[ForecastSpec, str], Edition],
) -> Site:
    """`chosen` are the competitions' folders, if the user names them."""
    if not specs:
        raise FormbookError("Name a competition to publish. `formbook list` shows them.")
    if specs[0].given:
        raise FormbookError(
            "A site shows what is known, so it takes no --if. It has a what-if page."
        )
    if len(chosen) not in (0, len(specs)):
        raise FormbookError("Give --folder once for each competition, in the same order.")
    destination = Destination(Path(out))
    address = site_address(url, destination.front)
    credit = (
        remembered("site_name", destination.front) if credit is None else credit
    ) or "Formbook"
    editions = [edit(spec, credit) for spec in _shared_out(specs)]
    built: dict[str, Folder] = {}
    for edition, label in zip(editions, chosen or [e.name for e in editions], strict=True):
        if (name := slugs([label])[label]) in built:
            raise FormbookError(
                f"Two competitions have the same name, and would share the folder {name}. "
                "Give --folder NAME once for each competition."
            )
        built[name] = Folder(edition, Earlier(Path(out, name)), address and f"{address}{name}/")
        if not replace:
            destination.refuse_another(name, built[name].files)
    front = front_page(built, destination.cards(), address)
    destination.replace({name: folder.files for name, folder in built.items()}, front)

    return Site(
        Path(out),
        pl.DataFrame(
            {"folder": name, "title": f.edition.title, "pages": len(f.pages), "files": len(f.files)}
            for name, f in built.items()
        ),
        {f"{name}/{key}": chart for name, f in built.items() for key, chart in f.charts.items()},
        list(dict.fromkeys(note for edition in editions for note in edition.notes)),
        address or None,
    )


def _shared_out(specs: Sequence[ForecastSpec]) -> list[ForecastSpec]:
    """Each competition keeps the options that suit it. One that suits none stays, to be refused."""
    usual = {field.name: field.default for field in fields(ForecastSpec)}
    unsuited = [usual.keys() - _OF_A_POOL if is_pool(s) else set(s.unsuited) for s in specs]
    stray = set.intersection(*unsuited)
    if all(map(is_pool, specs)):
        for name in sorted(name for name in stray if getattr(specs[0], name) != usual[name]):
            flag = name.replace("_", "-").replace("feeds", "feed")
            raise FormbookError(f"--{flag} is for competitions. A pool has only its ratings.")
    return [
        spec if is_pool(spec) else spec.changed(**{name: usual[name] for name in own - stray})
        for spec, own in zip(specs, unsuited, strict=True)
    ]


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
