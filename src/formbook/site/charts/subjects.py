"""The charts of each kind of result, from its JSON. A chart with nothing to show is None."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from formbook.competitions.places import ordinal
from formbook.goals.sports import FOOTBALL, MatchSport, match_sport
from formbook.site.charts import plots
from formbook.site.charts.margins import by_margin
from formbook.site.charts.minutes import by_minute
from formbook.site.charts.plots import Caption, Estimate, Point, number, per_cent
from formbook.site.charts.svg import SERIES, Chart, breadth
from formbook.site.figures import NORMAL_90, Json, basis, day, percent, words

OUTCOMES = ("p_home_win", "p_draw", "p_away_win")
GOALS = 6  # a score grid's last row and column hold this many or more

_LEADERS = 12
_AXIS_LETTERS = 34
_AGREED = "On the dashed line, it happened as often as we said."
_LIKELY = 0.005


def stamped(
    charts: Iterable[Chart | None], made: Json, today: date, credit: str
) -> dict[str, Chart]:
    stamp = f"{credit} · {day(today.isoformat())} · {basis(made)}"
    return {chart.name: replace(chart, stamp=stamp) for chart in charts if chart}


def favourites(cup: Json) -> Chart | None:
    rows = [
        Estimate(t["team"], p, percent(p), t["p_champion_low"], t["p_champion_high"])
        for t in cup["team_predictions"][:_LEADERS]
        if (p := t["p_champion"])
    ]
    note = "The chance of the title."
    if any(row.high is not None for row in rows):
        note += " Nobody knows the teams' true strengths, so the lines give a 90% range."
    caption = Caption("favourites", f"Who will win? {cup['title']}", note)
    return plots.estimates(caption, rows, per_cent, bars=True) if len(rows) > 1 else None


def trend(rows: Sequence[Json], event: str, title: str) -> Chart | None:
    """The teams whose chances stand highest now, and those whose once did."""
    series: dict[str, list[Point]] = {}
    for row in rows:
        if row["event"] == event:
            series.setdefault(row["team"], []).append(
                Point(date.fromisoformat(row["date"]), row["p"])
            )
    ranked = sorted(series, key=lambda t: -series[t][-1].value - max(p.value for p in series[t]))
    if not ranked or len(series[ranked[0]]) < 2:
        return None
    what = "Title" if event == "champion" else words(event)
    caption = Caption(
        f"trend-{event}",
        f"{what} chances over time: {title}",
        "Earlier points were rebuilt afterwards, each from the results known on its day.",
    )
    return plots.lines(
        caption, {team: series[team] for team in ranked[: len(SERIES)]}, per_cent, floor=0
    )


def positions(season: Json) -> Chart | None:
    rows = {team["team"]: team["p_position"] for team in season["team_predictions"]}
    note = "The chance of each final place, in per cent. Blank is under 0.5%."
    caption = Caption("positions", f"Where will they finish? {season['title']}", note)
    places = [str(k + 1) for k in range(max(map(len, rows.values())))]
    return (
        plots.heat_map(caption, rows, places, ("Final place", "")) if season["remaining"] else None
    )


def points(season: Json, unit: str = "points") -> Chart | None:
    rows = [
        Estimate(
            t["team"],
            t["expected_points"],
            f"{t['expected_points']:.0f}",
            t["points_low"],
            t["points_high"],
        )
        for t in season["team_predictions"]
    ]
    note = "The dot is the expected total. Eight seasons in ten end within the bar."
    caption = Caption("points", f"Final {unit}: {season['title']}", note)
    return plots.estimates(caption, rows, number, bars=False) if season["remaining"] else None


def places(team: Json, slug: str) -> Chart:
    rows = [Estimate(ordinal(k), p, percent(p)) for k, p in enumerate(team["p_position"], 1)]
    likely = [k for k, row in enumerate(rows) if row.value >= _LIKELY]
    rows = rows[likely[0] : likely[-1] + 1] if likely else rows
    caption = Caption(
        f"{slug}-places",
        f"Where will {team['team']} finish?",
        "The chance of each place. Any that are left out are under 0.5%.",
    )
    return plots.estimates(caption, rows, per_cent, bars=True)


def rating(rows: Sequence[Json], team: str, slug: str, sport: MatchSport) -> Chart | None:
    if len(rows) < 2:
        return None
    course = [
        Point(date.fromisoformat(row["date"]), row["rating"], NORMAL_90 * (row.get("sd") or 0))
        for row in rows
    ]
    note = "Higher is stronger. Each rating was rebuilt from the results up to its day."
    if course[-1].margin:
        note += " 0 is an average team, and the band shows how unsure the rating is."
    digits = (3 if sport.score == "points" else 2) if course[-1].margin else 0
    caption = Caption(f"{slug}-rating", f"{team}: strength over time", note)
    return plots.lines(caption, {f"{course[-1].value:.{digits}f}": course}, number)


def _sport(match: Json) -> MatchSport:
    return match_sport(match.get("sport") or FOOTBALL)


def outcome(match: Json, prefix: str = "") -> Chart:
    labels = (
        match["home"],
        "Draw" * bool(_sport(match).is_football or match["p_draw"]),
        match["away"],
    )
    caption = Caption(
        f"{prefix}outcome",
        f"{match['home']} v {match['away']}",
        f"The chance of each result{' after 90 minutes' * _sport(match).is_football}."
        + " Rebuilt afterwards." * bool(match.get("locked_score")),
    )
    return plots.split_bar(
        caption, [(n, match[key]) for n, key in zip(labels, OUTCOMES, strict=True)]
    )


def scores(match: Json, prefix: str = "") -> Chart:
    if not _sport(match).is_football:
        title, note = f"By how much? {match['home']} v {match['away']}", "The final margin."
        note += " Rebuilt afterwards." * bool(match.get("locked_score"))
        return by_margin(Caption(f"{prefix}scores", title, note), match)
    grid = np.pad(match["grid"], (0, GOALS))
    grid = np.add.reduceat(np.add.reduceat(grid, range(GOALS + 1), 0), range(GOALS + 1), 1)
    goals, note, ringed = [*map(str, range(GOALS)), f"{GOALS}+"], "", None
    if (score := match.get("locked_score")) and not match.get("extra_time"):
        home, away = (min(int(part), GOALS) for part in score.split("-"))
        note, ringed = " The result is outlined.", (home, away)
    note += " Rebuilt afterwards." * bool(score)
    caption = Caption(
        f"{prefix}scores",
        f"Every score: {match['home']} v {match['away']}",
        f"Chances after 90 minutes, in per cent. Blank is under 0.5%.{note}",
    )
    sides = match["away"], match["home"]
    if max(map(breadth, sides)) > _AXIS_LETTERS:
        sides = "Second team's", "First team's"
    axes = f"{sides[0]} goals", f"{sides[1]} goals"
    rows = dict(zip(goals, grid.tolist(), strict=True))
    return plots.heat_map(caption, rows, goals, axes, height=34, ringed=ringed)


def chances_by_minute(match: Json) -> Chart:
    note = "The chance of each result at full time, minute by minute."
    if any(row["minute"] == "FT" for row in match["timeline"][:-1]):
        note += " In extra time, it is that of the result after it."
    return by_minute(Caption("minutes", match["title"], note), match)


def causes(match: Json, prefix: str = "") -> Chart | None:
    if not (steps := match.get("explanation")):
        return None
    caption = Caption(
        f"{prefix}waterfall",
        f"Why {match['home']} are on {percent(steps[-1]['p_home'])} to beat {match['away']}",
        _sport(match).worded(
            "Start from an even match. Each step adds to their chance, or takes from it."
        ),
    )
    named = [(_sport(match).worded(words(step["step"])), step["p_home"]) for step in steps]
    return plots.waterfall(caption, named)


def medals(games: Json) -> Chart | None:
    leaders = sorted(games["medal_table"], key=lambda row: -row["total"])[:_LEADERS]
    rows = [
        Estimate(
            n["name"], n["total"], f"{n['total']:.1f}", n.get("total_low"), n.get("total_high")
        )
        for n in leaders
    ]
    note = "Expected medals." + " Lines cover 9 championships in 10." * any(r.high for r in rows)
    if all(event["held"] for event in games["events"]):
        rows, note = [Estimate(r.label, r.value, f"{r.value:.0f}") for r in rows], "Medals won."
    caption = Caption("medals", f"Medals by nation: {games['title']}", note)
    return plots.estimates(caption, rows, number, bars=True) if rows else None


def winners(entrants: Sequence[Json], title: str, name: str = "favourites") -> Chart:
    rows = [
        Estimate(e.get("athlete") or e["team"], e["p_win"], percent(e["p_win"]))
        for e in entrants[:_LEADERS]
    ]
    caption = Caption(name, f"Who will win? {title}", "The chance of winning.")
    return plots.estimates(caption, rows, per_cent, bars=True)


def sensitivity(varied: Json) -> Chart:
    rows = [
        Estimate(t["team"], t["p"], percent(t["p"]), t["p_min"], t["p_max"])
        for t in varied["teams"][:_LEADERS]
    ]
    note = "The dot is a shorter run of the usual settings. The bar spans the scenarios."
    caption = Caption("sensitivity", "How much do the settings matter?", note)
    return plots.estimates(caption, rows, per_cent, bars=False)


def calibration(bins: Sequence[Json], matches: int, sport: MatchSport) -> Chart:
    note = sport.worded(f"How often each result came, in {matches:,} matches. {_AGREED} ")
    caption = Caption("calibration", "Do the chances come true?", note + "Bars show 95% margins.")
    return plots.reliability(
        caption, [(b["predicted"], b["observed"], b["low"], b["high"]) for b in bins]
    )


def race_calibration(pool: str, test: Json) -> Chart:
    bands = [band for band in test["calibration"] if band["model"] == "dynamic"]
    note = (
        f"Wins, podiums and places in the top 5, 10 and 30, in {test['races']:,} races. {_AGREED}"
    )
    caption = Caption(f"calibration-{pool}", f"{words(pool)}: do the chances come true?", note)
    return plots.reliability(
        caption, [(b["forecast"], p, p, p) for b in bands for p in [b["observed"]]]
    )
