"""Other people's forecasts of matches, as chances or as odds."""

from pathlib import PurePath

import polars as pl

from formbook.data.matches import ODDS
from formbook.data.readers import cells
from formbook.data.readers.dates import DateOrder, read_dates
from formbook.data.readers.matches.headers import HEADERS
from formbook.data.readers.matches.odds import read_odds
from formbook.data.readers.sheet import Header
from formbook.data.readers.sources import Source, read_sheet
from formbook.errors import FormbookError, log

CHANCES = ("p_home", "p_draw", "p_away")

_FIXTURE = ("date", "home_team", "away_team")
_LAYOUTS: dict[tuple[str, ...], tuple[str, ...]] = {
    CHANCES: CHANCES,
    ("p_home_win", "p_draw", "p_away_win"): CHANCES,
    ("prob1", "probtie", "prob2"): CHANCES,
    ODDS: ODDS,
    ("avg_home_odds", "avg_draw_odds", "avg_away_odds"): ODDS,
    ("odds_home_avg", "odds_draw_avg", "odds_away_avg"): ODDS,
}
_CHANCE = cells.Number("is not a chance. Write it like 0.45, or 45 for a percentage.", 0, 100)
_ROUNDING = 0.021  # the most by which three rounded chances may miss 1


def read_forecasts(
    source: Source, dates: DateOrder | None = None, encoding: str | None = None
) -> pl.DataFrame:
    """`forecaster`, `date` and the teams, with the columns of either `CHANCES` or `ODDS`."""
    wanted = f"A rival needs {', '.join(_FIXTURE)}, and {', '.join(CHANCES)} or {', '.join(ODDS)}."
    sheet = read_sheet(source, lambda header: bool(_titles(header)), wanted, encoding=encoding)
    day, home, away, *figures = _titles(sheet.header)
    names = _LAYOUTS[tuple(figures)]
    named = sheet.header.find("forecaster", "model", "source")
    if names == CHANCES:
        values = [sheet.parse(title, _CHANCE, pl.Float64()) for title in figures]
    else:
        values = read_odds(sheet, figures, lenient=False)
    table = pl.DataFrame(
        {"date": read_dates(sheet, day, dates)}
        | {"home_team": sheet.text(home), "away_team": sheet.text(away)}
        | dict(zip(names, values, strict=True))
    ).with_columns(
        forecaster=pl.coalesce(named and sheet.text(named), pl.lit(PurePath(sheet.name).stem))
    )
    given = pl.any_horizontal(pl.col(names).is_not_null())
    sheet.note_where(
        table, given & pl.any_horizontal(pl.all().is_null()), "fill in the empty cell."
    )
    if names == CHANCES:
        total = pl.sum_horizontal(CHANCES)
        astray = (pl.when(total > 50).then(total / 100).otherwise(total) - 1).abs() > _ROUNDING
        sheet.note_where(table, given & astray, "the three chances must sum to 1, or to 100.")
        table = table.with_columns(pl.col(CHANCES) / total)
    sheet.refuse_faults()
    table = table.filter(given)
    if names == CHANCES and (ties := table.filter(p_draw=0).height):
        message = "%s: left out %d rows with no chance of a draw, as chances to go through."
        log.warning(message, sheet.name, ties)
        table = table.filter(pl.col("p_draw") > 0)
    if table.is_empty():
        raise FormbookError(f"{sheet.name} holds no forecasts. {wanted}")
    return table


def _titles(header: Header) -> list[str]:
    """The titles of the date, the teams and the three figures, or none if any is missing."""
    fixture = [title for name in _FIXTURE if (title := header.find(*HEADERS[name]))]
    figures = next((titles for titles in _LAYOUTS if header.has(*titles)), ())
    return [*fixture, *figures] if figures and len(fixture) == len(_FIXTURE) else []
