"""`formbook.publish`: competitions' forecasts as a static site."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from formbook.api.arguments import several
from formbook.api.publishing.editions import Brief, edition_of
from formbook.competitions import catalog
from formbook.data.readers import Source
from formbook.data.writing import guarded
from formbook.errors import FormbookError
from formbook.races import championship
from formbook.site import serving
from formbook.site.building import Folder, front_page
from formbook.site.charts.svg import Chart
from formbook.site.folders import Destination
from formbook.site.slugs import slugs

PORT = 8765

_LEAGUE = ("season", "division", "stage", "meetings", "withdrawn", "simulation")
_FIELD = ("roster", "squad", "without")
_UNSUITED = {
    "tournament": {*_LEAGUE, *_FIELD, "pool"},
    "league": {*_FIELD},
    "championship": {*_LEAGUE, "feeds", "policies", "order"},
}


@dataclass(frozen=True, repr=False)
class Site:
    path: Path
    competitions: pl.DataFrame  # each one's folder, title, and numbers of pages and files
    charts: dict[str, Chart]  # by "folder/name"
    notes: list[str]

    def __repr__(self) -> str:
        return "\n".join([*self.notes, f"Published in {self.path}", str(self.competitions)])

    def to_frame(self) -> pl.DataFrame:
        return self.competitions

    def to_dict(self) -> dict[str, Any]:
        return {
            "out": str(self.path),
            "competitions": self.competitions.to_dicts(),
            "notes": self.notes,
        }

    def serve(self, port: int = PORT) -> None:
        """Show the site to this machine alone, until interrupted."""
        with serving.server(self.path, port) as server:
            address = f"http://{serving.LOOPBACK}:{server.server_port}/"
            logging.getLogger("formbook").warning(f"Serving {address} until Ctrl-C.")
            server.serve_forever()


@guarded()
def publish(
    competitions: Source | Sequence[Source],
    out: str | PathLike[str],
    results: Source | Sequence[Source] = (),
    *,
    folders: str | Sequence[str] = (),
    replace: bool = False,
    credit: str = "Formbook",
    audit: bool = True,
    decisions: str | PathLike[str] | None = None,
    serve: bool = False,
    **options: Any,
) -> Site:
    """Write each competition into a folder of `out`, beside any that are already there.

    `options` are those of `forecast`. `credit` goes on every page and chart, and `decisions` is a
    log of your own experiments. Nothing is replaced unless every competition passes its checks.

    `folders` names each competition's folder, in order. A folder that holds a different
    competition is refused, unless `replace` is set.
    """
    if not (wanted := several(competitions)):
        raise FormbookError("Name a competition to publish. `formbook list` shows them.")
    if options.get("given"):
        raise FormbookError(
            "A site shows what is known, so it takes no --if. It has a what-if page."
        )
    chosen = [folders] if isinstance(folders, str) else list(folders)
    if len(chosen) not in (0, len(wanted)):
        raise FormbookError("Give --folder once for each competition, in the same order.")
    destination = Destination(Path(out))
    editions = [
        edition_of(Brief(each, results, own, credit, audit, decisions))
        for each, own in zip(wanted, _shared_out(options, wanted), strict=True)
    ]
    built: dict[str, Folder] = {}
    for edition, label in zip(editions, chosen or [e.name for e in editions], strict=True):
        if (name := slugs([label])[label]) in built:
            raise FormbookError(
                f"Two competitions have the same name, and would share the folder {name}. "
                "Give --folder NAME once for each competition."
            )
        built[name] = Folder(edition, destination.archive(name))
        if not replace:
            destination.refuse_another(name, built[name].files)
    front = front_page(built, destination.cards())
    destination.replace({name: folder.files for name, folder in built.items()}, front)

    site = Site(
        Path(out),
        pl.DataFrame(
            {"folder": name, "title": f.edition.title, "pages": len(f.pages), "files": len(f.files)}
            for name, f in built.items()
        ),
        {f"{name}/{key}": chart for name, f in built.items() for key, chart in f.charts.items()},
        list(dict.fromkeys(note for edition in editions for note in edition.forecast["notes"])),
    )
    if serve:
        site.serve()
    return site


def _shared_out(options: dict[str, Any], wanted: Sequence[Source]) -> list[dict[str, Any]]:
    """Each competition's options. One that suits none of them stays, to be refused."""

    def kind(competition: Source) -> str:
        if championship.find(competition, options.get("dates")):
            return "championship"
        league = isinstance(catalog.find(competition), catalog.LeagueChoice)
        return "league" if league else "tournament"

    unsuited = [_UNSUITED[kind(each)] for each in wanted]
    stray = set.intersection(*unsuited)
    return [{key: v for key, v in options.items() if key not in own - stray} for own in unsuited]
