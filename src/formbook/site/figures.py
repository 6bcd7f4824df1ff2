"""Numbers, dates and names as a reader sees them."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

Json = dict[str, Any]

MINUS = "\N{MINUS SIGN}"
DASH = "\N{EN DASH}"
NORMAL_90 = 1.644854  # standard deviations on each side of a 90% interval

_ISO_DAY = re.compile(r"(?<![\w-])\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(?![\w-]|\.\w)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def share(chance: float, digits: int = 0) -> str:
    """A chance in per cent, without the sign. It never reads as certain or impossible."""
    least = 10.0**-digits
    if 100 * chance < least:
        return f"<{least:.{digits}f}"
    return (
        f">{100 - least:.{digits}f}" if 100 * chance > 100 - least else f"{100 * chance:.{digits}f}"
    )


def percent(chance: float, digits: int = 0) -> str:
    return f"{share(chance, digits)}%"


def in_words(chance: float) -> str:
    """As `percent`, within a sentence."""
    return percent(chance).replace("<", "under ").replace(">", "over ")


def a_chance(chance: float) -> str:
    """Within a sentence: "a 35% chance", or "an 8% chance"."""
    figure = percent(chance)
    if figure[0] in "<>":
        return f"{'less' if figure[0] == '<' else 'better'} than a {figure[1:]} chance"
    return f"{'an' if figure.startswith(('8', '11', '18')) else 'a'} {figure} chance"


def points_moved(before: float, after: float) -> float:
    """The change between two chances as they are printed, so that a reader's sum comes out."""
    return (round(100 * after) - round(100 * before)) / 100 * (percent(before) != percent(after))


def signed(value: float, digits: int = 0) -> str:
    text = f"{value:+.{digits}f}"
    return text.replace("-", MINUS) if float(text) else text[1:]


def day(iso: str, *, year: bool = True) -> str:
    """In English whatever the locale, as the words around it are."""
    return f"{int(iso[8:10])} {_MONTHS[int(iso[5:7]) - 1]}" + f" {iso[:4]}" * year


def days(first: str, last: str) -> str:
    """A span, without the month or the year that its two ends share."""
    if first == last:
        return day(last)
    if first[:7] == last[:7]:
        return f"{int(first[8:10])}{DASH}{day(last)}"
    return f"{day(first, year=first[:4] != last[:4])} {DASH} {day(last)}"


def month(when: date) -> str:
    return f"{_MONTHS[when.month - 1]} {when.year}"


def words(key: str) -> str:
    """A key such as `champions_league`, as a heading."""
    text = key.replace("_", " ").replace(" league", " League")
    return text[:1].upper() + text[1:]


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}".replace("-", MINUS, number < 0)


def listed(names: Sequence[str]) -> str:
    shown = names if len(names) <= 3 else [*names[:2], f"{len(names) - 2} others"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def verdict(need: Mapping[str, Any]) -> str:
    """A team's fate in a row of `needs`, and what that hangs on."""
    return " on ".join(filter(None, (need["verdict"], need["depends_on"])))


def basis(made: Json) -> str:
    """The results behind a forecast, from its provenance."""
    from formbook.data.readers.dates import latest_today  # which --help must not import

    last = made["results_to"]
    supposed = last and date.fromisoformat(last) > latest_today()
    opening = "A scenario, with supposed results" if supposed else "Results"
    results = f"{opening} to {day(last)}" if last else "No results"
    known = f", as known on {day(made['cutoff'])}" if made["cutoff"] else ""
    known += " (rebuilt afterwards)" * bool(known and made["cutoff"] < date.today().isoformat())
    return results + known + moved(made.get("configuration", {}))


def moved(configuration: Json) -> str:
    """The label of a forecast that is not the model's own."""
    weight = configuration.get("market", {}).get("weight")
    return f", moved {weight:.0%} towards the market" if weight else ""


def group_title(name: str) -> str:
    """`A` is Group A, and `East` stays as it is."""
    return f"Group {name}" if 0 < len(name) <= 2 else name


def dated(text: str) -> str:
    """A sentence with its ISO dates in words."""
    return _ISO_DAY.sub(lambda found: day(found[0]), text)
