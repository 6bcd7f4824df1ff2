"""How races and championships look in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from formbook.cli.render import grid, heading, percent, say
from formbook.cli.views import basis

if TYPE_CHECKING:
    import polars as pl

    from formbook.evaluation.race_backtest import RaceBacktest
    from formbook.forecasts.championship_result import ChampionshipForecast, EventForecast
    from formbook.forecasts.lineup import Selection
    from formbook.forecasts.race import RaceForecast

_THRESHOLDS = {"win": "Win", "podium": "Podium", "top5": "Top 5", "top10": "Top 10"}
_THRESHOLDS |= {"top30": "Top 30"}
_FAVOURITES = 5


def race(forecast: RaceForecast) -> None:
    duels = forecast.head_to_heads
    say(f"{forecast.discipline}, {forecast.date}", bold=True)
    say(f"{basis(forecast.provenance)} Seed {forecast.provenance.seed}.")
    say()
    _entrants(forecast.athletes)
    if forecast.legs is not None:
        heading("The team's chances, knowing only who races one leg")
        _legs(forecast.legs)
    if duels:
        heading("Head to head")
        grid(
            ["", "Ahead", "Ahead", "", "Neither ranked"],
            (
                [
                    d["first"],
                    percent(d["p_first"]),
                    percent(d["p_second"]),
                    d["second"],
                    percent(d["p_neither"]),
                ]
                for d in duels
            ),
            left=(0, 3),
        )
    say()
    say("Chances are in per cent.", dim=True)


def lineup(selection: Selection) -> None:
    say(f"{selection.title}, {selection.date}", bold=True)
    say(f"{basis(selection.provenance)} Against {selection.rivals.height} other teams.")
    for team in selection.line_ups.to_dicts():
        heading(f"Best for the {team['goal']}")
        columns = _chance_columns(selection.line_ups).items()
        say(", ".join(f"{title} {percent(team[name])}" for name, title in columns))
        _legs(selection.legs.filter(goal=team["goal"]))
    say()
    say("Chances are in per cent. A leg's are the team's, knowing only who races it.", dim=True)


def championship(forecast: ChampionshipForecast, only: EventForecast | None = None) -> None:
    """Each event's favourites and the medal table, or one event in full."""
    say(forecast.title, bold=True)
    for made in forecast.provenances:
        say(f"{made.pool}: {basis(made)}" if len(forecast.provenances) > 1 else basis(made))
    say(f"{forecast.sims:,} simulations, seed {forecast.provenance.seed}.")
    for event in [only] if only else forecast.events:
        heading(f"{event.title}, {event.date}{' (held)' * event.held}")
        _entrants(event.entrants if only else event.entrants.head(3 if event.held else _FAVOURITES))
    if not only:
        if forecast.medals.height:
            heading("Medal table")
            _medals(forecast.medals)
        if left_out := [f"{title} ({why})" for title, why in forecast.left_out.items()]:
            say(f"Left out: {'; '.join(left_out)}.")
    say()
    say("Chances are in per cent. --event NAME shows a whole field.", dim=True)
    for caveat in forecast.caveats:
        say(caveat, dim=True)


def backtest(tested: RaceBacktest) -> None:
    facts = tested.to_dict()
    size = f"{facts['races']:,} races and {facts['starters']:,} starters"
    say(f"{size}, {facts['from']} to {facts['to']}", bold=True)
    shown = {name: title for name, title in _THRESHOLDS.items() if f"p_{name}" in tested.thresholds}
    scores = ["brier", *(f"brier_{name}" for name in shown)]
    grid(
        ["Model", "Mean Brier", *shown.values()],
        ([row["model"], *(f"{row[name]:.4f}" for name in scores)] for row in facts["summary"]),
    )
    if differences := facts["comparisons"]:
        heading(f"Less {differences[0]['baseline']}, race by race")
        grid(["Model", "Difference", "95% from", "to", "Relative"], map(_difference, differences))
    heading("Calibration, over all thresholds")
    grid(
        ["Model", "Forecasts", "Mean chance", "Came true"],
        (
            [
                row["model"],
                f"{row['count']:,}",
                *(f"{row[k]:.1%}" for k in ("forecast", "observed")),
            ]
            for row in facts["calibration"]
        ),
    )
    say()
    say("A lower Brier score is better.", dim=True)


def _difference(row: dict[str, Any]) -> list[str | None]:
    ends = (None if row[k] is None else f"{row[k]:+.4f}" for k in ("difference", "low", "high"))
    return [row["model"], *ends, f"{row['relative']:+.1%}"]


def _chance_columns(table: pl.DataFrame) -> dict[str, str]:
    return {f"p_{name}": title for name, title in _THRESHOLDS.items() if f"p_{name}" in table}


def _legs(table: pl.DataFrame) -> None:
    names = [name for name in ("team", "leg", "athlete") if name in table]
    columns = ({"available": "Available"} if "available" in table else {}) | _chance_columns(table)
    rows = ([*map(row.get, names), *(percent(row[c]) for c in columns)] for row in table.to_dicts())
    grid([*map(str.capitalize, names), *columns.values()], rows, left=range(len(names)))


def _entrants(table: pl.DataFrame) -> None:
    who, held = table.columns[0], "place" in table
    columns = _chance_columns(table)
    if not (table["p_start"] == 1).all():
        columns = {"p_start": "Start", **columns}

    def cells(row: dict[str, Any]) -> list[object]:
        chances = [row["place"]] if held else [percent(row[name]) for name in columns]
        return [row[who], row["nation"], *chances, ", ".join(row.get("members", ()))]

    header = [who.capitalize(), "", *(["Place"] if held else columns.values()), ""]
    grid(header, map(cells, table.to_dicts()), left=(0, 1, len(header) - 1))


def _medals(table: pl.DataFrame) -> None:
    kinds = [kind for kind in ("gold", "silver", "bronze", "total") if kind in table]
    simulated = "p_first" in table

    def cells(row: dict[str, Any]) -> list[str]:
        counts = [row["name"], *(f"{row[kind]:.1f}" for kind in kinds)]
        if not simulated:
            return counts
        spans = (f"{row[f'{kind}_low']}-{row[f'{kind}_high']}" for kind in ("gold", "total"))
        return [*counts, *spans, percent(row["p_first"])]

    more = ["Gold, 90%", "Total, 90%", "Tops table"] * simulated
    rows = (row for row in table.to_dicts() if row["total"] >= 0.05)
    grid(["Nation", *map(str.capitalize, kinds), *more], map(cells, rows))
