"""`formbook.priors`: a parameter file with opening priors for a coming season."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data import store
from formbook.data.gather import gather
from formbook.data.matches import teams_of
from formbook.data.names import Names
from formbook.data.readers import DateOrder, Source, cells, read_sheet
from formbook.data.store.kinds import SQUAD_VALUES
from formbook.data.store.sheets import by_squad, read_records
from formbook.data.writing import guarded, release, reserve, write_file
from formbook.errors import FormbookError
from formbook.evaluation.priors import fit_openings
from formbook.forecasts.arguments import Day, day
from formbook.goals.dynamic import Dynamic
from formbook.goals.registry import configure, to_toml
from formbook.pools.fitting import ModelChoice, blank

_SHARE = cells.Number("is not a share of minutes. Write one from 0 to 1, like 0.65.", 0, 1)


@dataclass(frozen=True, repr=False)
class Priors:
    model: Dynamic  # with the priors, before it has absorbed anything

    def to_dict(self) -> dict[str, Any]:
        return self.model.configuration

    def to_frame(self) -> pl.DataFrame:
        """One row an opening."""
        return pl.DataFrame(self.model.options.openings)

    def __repr__(self) -> str:
        return str(self.to_frame())


@guarded()
def priors(
    results: Source | Sequence[Source],
    cutoff: Day,
    *,
    squads: Source | None = None,
    pool: str | None = None,
    model: ModelChoice = "dynamic",
    out: str | PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    new_teams: Sequence[str] = (),
) -> Priors:
    """Fit the openings of the season after `cutoff`, from `squads` or the pool's stored values.

    The model keeps any openings of other dates, so that one file can serve several seasons.
    """
    known = day(cutoff, "--cutoff")
    if known is None or (squads is None and pool is None):
        raise FormbookError(
            "Give --cutoff, and either --squads FILE or the --pool that has values."
        )
    matches = gather(
        results, pool=pool, new_teams=new_teams, columns=columns, dates=dates, encoding=encoding
    )
    base = blank(model, matches, "clubs")
    if isinstance(model, str | PathLike):
        release(model)  # a model file may be extended in place
    reserve(out)
    if not isinstance(base, Dynamic) or base.options.summer == "none":
        raise FormbookError('Priors need the dynamic model, with a summer other than "none".')
    values = _squads(squads, pool, Names(teams_of(matches), pool), dates)
    if values["date"].null_count():
        logging.getLogger("formbook").warning(
            "Squad values without a date are taken as known before their season began."
        )
    plain = replace(base, options=replace(base.options, openings=()))
    others = [each for each in base.options.openings if each.date != known or not each.team]
    openings = (*others, *fit_openings(plain, matches, values, known))
    fitted = replace(base, options=replace(base.options, openings=openings))
    configure(fitted.configuration)  # refuses a value that its file could not be read back with
    if out:
        write_file(out, to_toml(fitted.configuration, "priors").encode())
    return Priors(fitted)


def _squads(
    source: Source | None, pool: str | None, names: Names, dates: DateOrder | None
) -> pl.DataFrame:
    """One row a valuation, with the clubs named as the results name them."""
    shares = pl.DataFrame(schema={"line": pl.Int32, "retained": pl.Float64})
    if source is None:
        values = store.visible(str(pool), SQUAD_VALUES.name)
    else:
        values = read_records(source, SQUAD_VALUES, dates)[1]
        if not isinstance(source, str | PathLike) or Path(source).suffix.lower() != ".json":
            sheet = read_sheet(source, lambda header: len(header.keys) > 2, "")
            if title := sheet.header.find("retained", "retained minutes", "retained share"):
                retained = sheet.parse(title, _SHARE, pl.Float64())
                sheet.refuse_faults()
                shares = pl.DataFrame([sheet.lines, retained], schema=shares.schema)
    named = pl.Series([names.find(team) or team for team in values["team"]], dtype=pl.String)
    year = pl.coalesce(pl.col("season").str.head(4).cast(pl.Int32), pl.col("date").dt.year())
    table = by_squad(values.with_columns(team=named)).join(shares, "line", "left")
    if table.is_empty() or table.select(year).to_series().null_count():
        raise FormbookError("Priors need squad values, each with its season or its date.")
    return table.select("team", "value", "retained", "date", year=year)
