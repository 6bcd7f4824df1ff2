"""One competition's folder, and the front page, as bytes by file name."""

from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup

from formbook.site import csv_files, destination, figures, identity, retired, search
from formbook.site.charts import subjects, svg
from formbook.site.charts.svg import Chart
from formbook.site.edition import Edition
from formbook.site.figures import Json
from formbook.site.json_files import artefacts, encoded
from formbook.site.pages import downloads, evidence, front, matches, ratings, teams, what_if
from formbook.site.pages.layout import Leaders, Page
from formbook.site.pages.races import front as races
from formbook.site.previews import IMAGE, Preview
from formbook.site.schemas import FILES, schema_of
from formbook.site.tables import Table
from formbook.site.validation import validate

_HERE = Path(__file__).parent


class Folder:
    """`address` is the folder's public one, or empty if that is not known."""

    def __init__(self, edition: Edition, earlier: destination.Earlier, address: str) -> None:
        self.edition, self.address, self.files = edition, address, dict[str, bytes]()
        data = artefacts(edition)
        validate(edition, data)
        self._add_data(data)
        copies = set(earlier.archive)
        if forecast := self.files.get(identity.FORECAST):
            copy = f"{destination.ARCHIVE}/{edition.today}-{sha256(forecast).hexdigest()[:8]}.json"
            self.files[copy] = forecast
            copies.add(copy)

        self.pages = self._pages()
        blocks = [block for page in self.pages for block in page.blocks()]
        tables = {block.name: block for block in blocks if isinstance(block, Table) and block.csv}
        tables |= {"matches": csv_files.every_match(edition)} if edition.matches else {}
        self.files |= {
            f"data/{n}.csv": csv_files.sheet(t, edition.names) for n, t in tables.items()
        }
        drawn = (block for block in blocks if isinstance(block, Chart))
        self.charts = subjects.stamped(drawn, edition.made, edition.today, edition.credit)
        self.files |= {f"charts/{name}.svg": c.svg().encode() for name, c in self.charts.items()}

        self.preview = Preview.of(self.pages[0], edition)
        self.files[IMAGE] = self.preview.image

        self.pages.append(downloads.page(data, tables, sorted(copies, reverse=True)))
        entries = search.entries(self.pages)
        self.pages.append(search.page(entries))
        self.files[search.INDEX] = search.script(edition.title, entries)
        self._tabs = [page for page in self.pages if page.tab]
        self.files |= {page.path: self._indexed(page) for page in self.pages}
        scripts = ("site.js", "search.js")
        self.files |= {f"assets/{name}": _asset(name) for name in scripts}
        self.files["assets/site.css"] = _stylesheet()

        gone = earlier.missing_from(self.files)
        self.files |= {name: self._retired(name, last, earlier) for name, last in gone.items()}
        about = {"card": self.card, "retired": gone} | identity.recorded(edition)
        self.files[identity.MANIFEST] = destination.manifest(self.files, about)

    @property
    def card(self) -> Json:
        basis = figures.basis(self.edition.made)
        page = self.pages[0]
        told = {"headline": page.headline, "lede": page.lede}
        shown = page.picture.to_dict() if isinstance(page.picture, Leaders) else None
        return {"title": self.edition.title, **told, "basis": basis, "leaders": shown}

    def html(self, page: Page, root: str, social: Markup, home: str | None = None) -> bytes:
        """`root` leads from the page to this folder, and `home` to the front page."""
        text = _template("page.html").render(
            page=page,
            edition=self.edition,
            tabs=self._tabs,
            social=social,
            charts=self.charts,
            root=root,
            home=f"{root}../" if home is None else home,
        )
        return text.encode(errors="replace")

    def _indexed(self, page: Page) -> bytes:
        root = "../" * page.path.count("/")
        own = self.address and self.address + page.path.removeprefix("index.html")
        title = " · ".join(dict.fromkeys((page.title, self.edition.title)))
        return self.html(
            page, root, self.preview.tags(title, page.summary, self.address or root, own)
        )

    def _retired(self, name: str, last: str, earlier: destination.Earlier) -> bytes:
        if name.endswith(".html"):
            notice = retired.notice(name, last, self._tabs)
            return self.html(notice, "../" * name.count("/"), retired.UNLISTED)
        content = earlier.read(name)
        return content if name in earlier.retired else retired.marked(name, content, last)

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
        if edition.is_pool:
            return [*ratings.pages(edition), evidence.page(edition)]
        if edition.of_races:
            return [*races.pages(edition), *ratings.pages(edition), evidence.page(edition)]
        events = front.events(edition)
        pages = [*front.pages(edition), *matches.pages(edition), *teams.pages(edition, events)]
        if edition.simulator:
            pages.append(what_if.page(edition, edition.simulator, events))
            self.files |= what_if.files(edition, edition.simulator, events)
        return [*pages, *ratings.pages(edition), evidence.page(edition)]


def front_page(fresh: Mapping[str, Folder], others: Mapping[str, Json], address: str) -> bytes:
    """A lone competition's own front page, or else a list of them all."""
    cards = {name: folder.card for name, folder in fresh.items()}
    cards |= {name: card for name, card in sorted(others.items()) if name not in fresh}
    name, first = next(iter(fresh.items()))
    root, page = f"{name}/", first.pages[0]
    if len(cards) == 1:
        social = first.preview.tags(page.title, page.summary, address + root, address)
        return first.html(page, root, social, home="")
    titles = ", ".join(card["title"] for card in cards.values())
    text = _template("front.html").render(
        cards=cards,
        edition=first.edition,
        root=root,
        home="",
        social=first.preview.tags("Forecasts", titles, address + root, address),
    )
    return text.encode(errors="replace")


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
    environment.filters |= {"signed": figures.signed}
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals |= {"generator": Markup(destination.GENERATOR)}
    return environment


def _template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


def _stylesheet() -> bytes:
    return _template("site.css").render(svg=svg).encode()


def _asset(name: str) -> bytes:
    return (_HERE / "assets" / name).read_bytes()
