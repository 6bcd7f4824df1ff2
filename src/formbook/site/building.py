"""One competition's folder, and the front page, as bytes by file name."""

from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup

from formbook.data.export import csv_bytes
from formbook.notes import findings
from formbook.site import figures, folders, search
from formbook.site.artefacts import artefacts, encoded
from formbook.site.charts import subjects, svg
from formbook.site.charts.svg import Chart
from formbook.site.edition import Edition
from formbook.site.figures import Json
from formbook.site.identity import MANIFEST
from formbook.site.pages import championship, evidence, matches, overview, teams, what_if
from formbook.site.pages.layout import Links, Page, Section
from formbook.site.pages.shared import EXPECTED
from formbook.site.schemas import FILES, schema_of
from formbook.site.tables import Table
from formbook.site.validation import validate

_HERE = Path(__file__).parent


class Folder:
    """`earlier` are the dated copies that the destination already has."""

    def __init__(self, edition: Edition, earlier: Sequence[str] = ()) -> None:
        self.edition, self.files = edition, dict[str, bytes]()
        data = artefacts(edition)
        validate(edition, data)
        self._add_data(data)
        forecast = self.files["data/predictions.json"]
        copy = f"{folders.ARCHIVE}/{edition.today}-{sha256(forecast).hexdigest()[:8]}.json"
        self.files[copy] = forecast

        self.pages = self._pages()
        blocks = [block for page in self.pages for block in page.blocks()]
        tables = {block.name: block for block in blocks if isinstance(block, Table)}
        tables.pop("what-if", None)
        tables |= {"matches": matches.table(edition)} if edition.matches else {}
        self.files |= {f"data/{name}.csv": csv_bytes(each.frame()) for name, each in tables.items()}
        drawn = (block for block in blocks if isinstance(block, Chart))
        self.charts = subjects.stamped(
            drawn, edition.forecast["provenance"], edition.today, edition.credit
        )
        self.files |= {f"charts/{name}.svg": c.svg().encode() for name, c in self.charts.items()}

        self.pages.append(_downloads(edition, data, tables, sorted({*earlier, copy}, reverse=True)))
        entries = search.entries(self.pages)
        self.pages.append(search.page(entries))
        self.files[search.INDEX] = search.script(edition.title, entries)
        self.files |= {p.path: self.html(p, "../" * p.path.count("/")) for p in self.pages}
        scripts = ("site.js", "search.js", "what-if.js")
        self.files |= {f"assets/{name}": _asset(name) for name in scripts}
        self.files["assets/site.css"] = _stylesheet()
        self.files[MANIFEST] = folders.manifest(self.files, self.card, edition.start)

    @property
    def card(self) -> Json:
        basis = figures.basis(self.edition.forecast["provenance"])
        return {"title": self.edition.title, "lede": self.pages[0].summary, "basis": basis}

    def html(self, page: Page, root: str, home: str | None = None) -> bytes:
        """`root` leads from the page to this folder, and `home` to the front page."""
        text = _template("page.html").render(
            page=page,
            edition=self.edition,
            tabs=[each for each in self.pages if each.tab],
            charts=self.charts,
            root=root,
            home=f"{root}../" if home is None else home,
        )
        return text.encode(errors="replace")

    def _add_data(self, data: Mapping[str, Json]) -> None:
        for name, content in data.items():
            schema = schema_of(name, self.edition.of_races).model_json_schema()
            heading = {
                "$schema": "https://json-schema.org/draft/2020-12/schema",
                "description": FILES[name][1],
            }
            self.files[f"data/{name}.json"] = encoded(content)
            self.files[f"data/schemas/{name}.schema.json"] = encoded(schema | heading)

    def _pages(self) -> list[Page]:
        edition = self.edition
        if edition.of_races:
            return [*championship.pages(edition), evidence.page(edition)]
        events = overview.events(edition)
        pages = [overview.page(edition), *matches.pages(edition), *teams.pages(edition, events)]
        if edition.paths:
            columns = [EXPECTED] * edition.is_league + events
            pages.append(what_if.page(edition, edition.paths, columns))
            self.files[what_if.DATA] = what_if.script(
                edition.paths, len(edition.teams), columns
            ).encode()
        return [*pages, evidence.page(edition)]


def front_page(fresh: Mapping[str, Folder], others: Mapping[str, Json]) -> bytes:
    """A lone competition's own front page, or else a list of them all."""
    cards = {name: folder.card for name, folder in fresh.items()}
    cards |= {name: card for name, card in sorted(others.items()) if name not in fresh}
    name, first = next(iter(fresh.items()))
    if len(cards) == 1:
        return first.html(first.pages[0], f"{name}/", home="")
    text = _template("front.html").render(
        cards=cards, edition=first.edition, root=f"{name}/", home=""
    )
    return text.encode(errors="replace")


def _downloads(
    edition: Edition, data: Mapping[str, Json], tables: Mapping[str, Table], copies: Sequence[str]
) -> Page:
    named = [
        (f"data/{name}.json", f"{name}.json", FILES[name][1].replace("`", "")) for name in data
    ]
    schemas = [(f"data/schemas/{name}.schema.json", f"{name}.schema.json", "") for name in data]
    sheets = [
        (f"data/{name}.csv", f"{name}.csv", t.title)
        for name, t in tables.items()
        if "/" not in name
    ]
    sections = [
        Section("JSON", [Links(named)]),
        Section(
            "CSV",
            [Links(sheets)],
            edition.sport.worded("Tables on the pages of matches and teams link to their own."),
        ),
        Section("JSON Schemas", [Links(schemas)]),
        Section("Every forecast published", [Links([(c, Path(c).name, "") for c in copies])]),
    ]
    return Page("data.html", "Data", "Every figure on this site, as files.", sections, tab="Data")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"day": figures.day, "percent": figures.percent, "basis": figures.basis}
    environment.filters |= {"dated": figures.dated, "signed": figures.signed, "findings": findings}
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals |= {"generator": Markup(folders.GENERATOR), "hole": Markup("<g/>")}
    return environment


def _template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


def _stylesheet() -> bytes:
    return _template("site.css").render(svg=svg).encode()


def _asset(name: str) -> bytes:
    return (_HERE / "assets" / name).read_bytes()
