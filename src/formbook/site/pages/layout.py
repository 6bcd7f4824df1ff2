"""The parts of a page. Each kind of block has a macro of its name in templates/blocks.html."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from formbook.site.charts.svg import Chart
from formbook.site.figures import Json
from formbook.site.tables import Table


class Entry(NamedTuple):
    """Something that the search box finds."""

    name: str
    kind: str  # such as Team, Athlete, Nation or Event
    detail: str = ""  # shown beside it
    flag: str = ""
    also: str = ""  # other words that find it
    path: str = ""  # if it is not that of the page that lists it


class Index(NamedTuple):
    entries: Sequence[Entry]


class Leader(NamedTuple):
    name: str
    share: float  # of the bar
    figure: str
    path: str = ""
    flag: str = ""
    change: float = 0  # in the chance, which is shown in points


class Leaders(NamedTuple):
    """Large bars, for the picture that leads a page."""

    rows: Sequence[Leader]
    title: str
    note: str = ""

    def to_dict(self) -> Json:
        return self._asdict() | {"rows": [row._asdict() for row in self.rows]}


class Partial(NamedTuple):
    """A block with a template of its own, which sees `values`, `root` and `edition`."""

    template: str
    values: Mapping[str, object]


class Matches(NamedTuple):
    """A card for each match, with its chances or its result."""

    rows: Sequence[Json]
    title: str = ""
    remarks: Mapping[str, str] | None = None  # by slug


class Rounds(NamedTuple):
    rounds: Sequence[Json]


class Tiles(NamedTuple):
    figures: Sequence[tuple[str, str]]  # what it is, and how much


class Prose(NamedTuple):
    paragraphs: Sequence[str]
    warning: bool = False  # to be read first


class Links(NamedTuple):
    entries: Sequence[tuple[str, str, str]]  # address, text and remark


class Onward(NamedTuple):
    """Where to go next, as buttons."""

    entries: Sequence[tuple[str, str]]  # address and text


Block = (
    Table | Chart | Matches | Rounds | Tiles | Prose | Links | Onward | Index | Leaders | Partial
)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block | None]
    lede: str = ""
    layout: str = ""  # a class of site.css
    folded: bool = False  # until the reader opens it

    @property
    def shown(self) -> list[Block]:
        """The blocks that have something in them."""
        return [
            block
            for block in self.blocks
            if block
            and (isinstance(block, Chart) or (block.rows if isinstance(block, Table) else block[0]))
        ]


@dataclass(frozen=True)
class Page:
    path: str  # within the competition's folder
    title: str
    lede: str
    sections: Sequence[Section]
    tab: str = ""  # its name in the navigation, if it is there
    scripts: Sequence[str] = ()
    styles: Sequence[str] = ()
    headline: str = ""  # a sentence that leads the page, under its title
    flag: str = ""  # before the title
    facts: Sequence[str] = ()  # a line of short items under the lede
    picture: Block | None = None  # beside the headline
    entries: Sequence[Entry] = ()  # for the search box
    preview: Chart | None = None  # the picture of a link to the page

    def blocks(self) -> Iterator[Block]:
        yield from [self.picture] if self.picture else []
        yield from (block for section in self.sections for block in section.shown)

    @property
    def summary(self) -> str:
        """For search engines, and for a link to the page."""
        return (
            " ".join(filter(None, (self.headline and f"{self.headline}.", self.lede))) or self.title
        )
