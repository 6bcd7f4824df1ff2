"""Opening priors for a division's coming season, from squad values and retained minutes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from datetime import date, timedelta
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data import store
from formbook.data.gather import gather
from formbook.data.matches import PLAYED, teams_of
from formbook.data.names import Names
from formbook.data.output_files import guarded, release, reserve, write_file
from formbook.data.readers import Source, cells, read_sheet
from formbook.data.store.kinds import SQUAD_VALUES
from formbook.data.store.record_files import by_squad, read_records
from formbook.errors import FormbookError, log
from formbook.forecasts.arguments import Day, day
from formbook.goals.dynamic import Dynamic
from formbook.goals.dynamic.options import OPENING_RANGES, Opening
from formbook.goals.model import Model
from formbook.goals.registry import configure
from formbook.goals.sports import sport_of
from formbook.pools.fitting import ModelChoice, blank
from formbook.pools.history import FileOptions
from formbook.registry import to_toml
from formbook.results import Result

_SHARE = cells.Number("is not a share of minutes. Write one from 0 to 1, like 0.65.", 0, 1)
_PENALTY = 1.0
_FEWEST_ROWS = 16
_LEAST_VARIANCE = 1e-4
_HALF_SEASON = timedelta(150)


@dataclass(frozen=True, repr=False)
class Priors(Result):
    """Opening priors for a coming season.

    Attributes:
        model: The dynamic model with those priors. It serves as any function's `model`.

    Example:
        >>> from glob import glob
        >>> seasons, values = sorted(glob("*/E0.csv")), "squad-values.csv"
        >>> fitted = fb.priors(seasons, "2024-08-01", squads=values, pool="england")
        >>> fitted.to_frame().height
        20
    """

    model: Dynamic

    def to_dict(self) -> dict[str, Any]:
        return self.model.configuration

    def to_frame(self) -> pl.DataFrame:
        """One row an opening."""
        return pl.DataFrame(self.model.options.openings)


@dataclass(frozen=True)
class PriorsSpec(FileOptions):
    """The arguments of `formbook.priors`, which describes them."""

    results: Source | Sequence[Source]
    cutoff: Day
    _: KW_ONLY
    squads: Source | None = None
    pool: str | None = None
    model: ModelChoice = "dynamic"
    out: str | PathLike[str] | None = None


@guarded()
def fit_priors(spec: PriorsSpec) -> Priors:
    cutoff = day(spec.cutoff, "--cutoff")
    if cutoff is None or (spec.squads is None and spec.pool is None):
        raise FormbookError(
            "Give --cutoff, and either --squads FILE or the --pool that has values."
        )
    reading = {field.name: getattr(spec, field.name) for field in fields(FileOptions)}
    matches = gather(spec.results, pool=spec.pool, **reading)
    sport_of(None, matches).require_football("Fitting priors")
    base = blank(spec.model, matches, "clubs")
    if isinstance(spec.model, str | PathLike):
        release(spec.model)  # a model file may be extended in place
    reserve(spec.out)
    if not isinstance(base, Dynamic) or base.options.summer == "none":
        raise FormbookError('Priors need the dynamic model, with a summer other than "none".')
    values = _squad_values(spec, Names(teams_of(matches), spec.pool))
    without = replace(base, options=replace(base.options, openings=()))
    others = [each for each in base.options.openings if each.date != cutoff or not each.team]
    openings = (*others, *fit_openings(without, matches, values, cutoff))
    fitted = replace(base, options=replace(base.options, openings=openings))
    configure(fitted.configuration)  # refuses a value that its file could not be read back with
    if spec.out:
        text = to_toml(fitted.configuration, "Written by `formbook priors`.")
        write_file(spec.out, text.encode())
    return Priors(fitted)


def _squad_values(spec: PriorsSpec, names: Names) -> pl.DataFrame:
    """One row a valuation, with the clubs named as the results name them."""
    shares = pl.DataFrame(schema={"line": pl.Int32, "retained": pl.Float64})
    if (source := spec.squads) is None:
        values = store.visible(str(spec.pool), SQUAD_VALUES.name)
    else:
        values = read_records(source, SQUAD_VALUES, spec.dates)[1]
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
    if table["date"].null_count():
        log.warning("Squad values without a date are taken as known before their season began.")
    return table.select("team", "value", "retained", "date", year=year)


class Slopes(NamedTuple):
    """A regression, in the inputs' own units."""

    intercept: float
    of: Floats

    def predict(self, inputs: Floats) -> Floats:
        return np.asarray(self.intercept + inputs @ self.of)


def ridge(inputs: Floats, target: Floats) -> Slopes:
    """Ridge regression on standardised inputs, with a free intercept."""
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
    spread[spread < 1e-12] = 1
    z = (inputs - centre) / spread
    slopes = np.linalg.solve(z.T @ z + _PENALTY * np.eye(len(centre)), z.T @ target) / spread
    return Slopes(float(target.mean() - centre @ slopes), slopes)


class Regressions:
    """Staying clubs' mid-season ratings from `worth` and their closing `attack` and `defence`.

    Defence also has continuity: its closing rating times the excess of minutes `retained`.
    """

    def __init__(self, clubs: pl.DataFrame) -> None:
        self.usual = clubs.select(pl.col("retained").mean().fill_null(0)).item()
        self.attack, self.defence = (
            ridge(inputs, clubs[f"later_{side}"].to_numpy())
            for side, inputs in zip(("attack", "defence"), self._inputs(clubs), strict=True)
        )

    def means(self, clubs: pl.DataFrame) -> Floats:
        """Attack and defence, as (n, 2)."""
        attack, defence = self._inputs(clubs)
        return np.column_stack([self.attack.predict(attack), self.defence.predict(defence)])

    def persistence(self, clubs: pl.DataFrame) -> Floats:
        """That of strength, which is the mean of attack and defence."""
        excess = clubs["retained"].fill_null(self.usual).to_numpy() - self.usual
        both = self.attack.of[1] + self.defence.of[1] + self.defence.of[2] * excess
        return np.asarray(np.clip(both / 2, *OPENING_RANGES["persistence"]))

    def _inputs(self, clubs: pl.DataFrame) -> tuple[Floats, Floats]:
        continuity = (pl.col("defence") * (pl.col("retained") - self.usual)).fill_null(0)
        defence = clubs.select("worth", "defence", continuity=continuity)
        return clubs.select("worth", "attack").to_numpy(), defence.to_numpy()


def fit_openings(
    model: Model, matches: pl.DataFrame, squads: pl.DataFrame, cutoff: date
) -> list[Opening]:
    """Priors for the season that begins in the cutoff's year, from what was known before it.

    `squads` has `year` (of a season's start), `team`, `value`, `retained` and `date`. Of matches
    from the cutoff on, only the clubs' names are read, to check that none lacks a value.
    """
    *past, coming = _seasons(model, matches, squads, cutoff)
    staying = [clubs.drop_nulls("attack") for clubs in past]
    if sum(map(len, staying)) < _FEWEST_ROWS:
        raise FormbookError(
            f"Priors need at least {_FEWEST_ROWS} clubs that stayed in the division, over the "
            f"seasons before {cutoff.year}. Give earlier squad values, and the results before them."
        )
    fitted, variance = Regressions(pl.concat(staying)), _error_variance(staying)
    stayers, promoted = coming.drop_nulls("attack"), coming.filter(pl.col("attack").is_null())

    # The filter applies the persistence itself, so an opening holds what is left of the mean.
    closing, kept = stayers.select("attack", "defence").to_numpy(), fitted.persistence(stayers)
    shifts = fitted.means(stayers) - closing + ((1 - kept) * closing.mean(axis=1))[:, None]
    parity = np.outer(promoted["worth"], [fitted.attack.of[0], fitted.defence.of[0]])
    return [
        Opening(cutoff, team, *_rounded(*shift, persistence, variance))
        for team, shift, persistence in zip(stayers["team"], shifts, kept, strict=True)
    ] + [
        Opening(cutoff, team, *_rounded(*shift, None, None, retained))
        for team, shift, retained in zip(
            promoted["team"], parity, promoted["retained"], strict=True
        )
    ]


def _rounded(*values: float | None) -> list[float | None]:
    return [None if value is None else round(float(value), 5) for value in values]


def _error_variance(seasons: Sequence[pl.DataFrame]) -> float | None:
    """The variance of errors in strength made one season ahead, if any could be made."""
    errors = [
        clubs.select("later_attack", "later_defence").to_numpy()
        - Regressions(pl.concat(seasons[:k])).means(clubs)
        for k, clubs in enumerate(seasons)
        if sum(map(len, seasons[:k])) >= _FEWEST_ROWS and len(clubs)
    ]
    if not errors:
        return None
    return max(float(np.vstack(errors).mean(axis=1).var()), _LEAST_VARIANCE)


def _seasons(
    model: Model, matches: pl.DataFrame, squads: pl.DataFrame, cutoff: date
) -> list[pl.DataFrame]:
    """A table of clubs for each earlier season that has values and results, then the coming one."""
    results = matches.filter(PLAYED, pl.col("date") < cutoff).sort("date")
    tables = []
    for year in sorted({*squads["year"].filter(squads["year"] < cutoff.year), cutoff.year}):
        listed = squads.filter(year=year)
        rows = _division(matches, listed["team"], year, cutoff)
        before = _division(results, listed["team"], year - 1, cutoff)
        days = rows["date"].drop_nulls().sort()
        if year == cutoff.year:
            if before.is_empty() or (len(days) and days[0] < cutoff):
                raise FormbookError(
                    f"--cutoff {cutoff} must fall before the season of {year} begins, with squad "
                    "values for that season and the results of the one before."
                )
            clubs = _covered(listed, teams_of(rows), len(teams_of(before)), year, cutoff)
        elif len(days) and before.height:
            clubs = _covered(listed, teams_of(rows), 0, year, days[0])
            winter = min(date(year + 1, 1, 1), days[0] + _HALF_SEASON)
            later = _ratings(model, results.filter(pl.col("date") < winter), teams_of(rows))
            clubs = clubs.join(
                later.select("team", pl.exclude("team").name.prefix("later_")), "team"
            )
        else:
            continue
        closed = results.filter(pl.col("date") <= before["date"].max())
        tables.append(clubs.join(_ratings(model, closed, teams_of(before)), "team", "left"))
    return [table.sort("team") for table in tables]


def _division(matches: pl.DataFrame, clubs: pl.Series, year: int, cutoff: date) -> pl.DataFrame:
    """The season's matches in the competition where these clubs played most."""
    since = pl.col("date") - (cutoff - date(cutoff.year, 1, 1))
    begun = pl.coalesce(pl.col("season").str.head(4).cast(pl.Int32, strict=False), since.dt.year())
    season = matches.filter(begun == year)
    labels = season.filter(pl.col("home_team").is_in(clubs.implode()))["tournament"].mode().sort()
    return season.filter(pl.col("tournament").eq_missing(labels[0])) if len(labels) else season[:0]


def _covered(
    listed: pl.DataFrame, clubs: set[str], size: int, year: int, day: date
) -> pl.DataFrame:
    """Each club's last valuation before a day, as `worth`: the log of its ratio to the median."""
    known = listed.filter((pl.col("date") < day).fill_null(True), pl.col("value") > 0)
    known = known.sort("date").unique("team", keep="last")
    if len(clubs) >= size:
        known = known.filter(pl.col("team").is_in(clubs))
    if missing := sorted(clubs - {*known["team"]}):
        raise FormbookError(
            f"The season of {year} has no squad value from before {day} for {', '.join(missing)}. "
            "Priors need every club of the division."
        )
    if not clubs and known.height < size:
        raise FormbookError(
            f"The season of {year} has squad values from before {day} for {known.height} clubs, "
            f"and the division had {size}. Add the rest, or give the season's fixtures."
        )
    if 0 < known["retained"].count() < known.height:
        lacking = ", ".join(sorted(known.filter(pl.col("retained").is_null())["team"]))
        raise FormbookError(f"The season of {year} has no retained share for {lacking}.")
    worth = (pl.col("value") / pl.col("value").median()).log()
    return known.select("team", "retained", worth=worth)


def _ratings(model: Model, results: pl.DataFrame, clubs: set[str]) -> pl.DataFrame:
    """Attack and defence after these results, measured from the clubs' mean."""
    table = model.absorb(results)[0].ratings(results["date"][-1])
    sides = pl.col("attack", "defence")
    return table.filter(pl.col("team").is_in(clubs)).select("team", sides - sides.mean())
