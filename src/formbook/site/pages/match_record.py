"""The evidence of a competition of matches: the pool's track record, and its own scorecard."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import groupby

from formbook.evaluation.scorecards import AT_THE_TIME, RECONSTRUCTED
from formbook.site.charts import rivals, subjects
from formbook.site.edition import Edition
from formbook.site.figures import Json, counted, day, month, signed
from formbook.site.pages.layout import Prose, Section
from formbook.site.tables import Column, Table
from formbook.site.verdicts import NO_ODDS, REBUILT, Favourites, Gap, Record, against

_RIVALS = {"elo": "Elo", "bookmakers": "Bookmakers"}
_ELO = "Elo ratings, the usual yardstick"
_ERROR = (
    "The error is the ranked probability score: 0 for a forecast that was certain and right, and "
    "1 for one that was certain and as wrong as can be. A plus sign means that the rival's error "
    "was larger than ours."
)
_UNFAIR = "The model's settings were chosen on these years, so this is no fair test."
_ORIGINS = {AT_THE_TIME: "Recorded at the time", RECONSTRUCTED: "Rebuilt afterwards"}
_BINS = [
    Column("predicted", "We said", "per cent", 1),
    Column("observed", "It happened", "per cent", 1),
    Column("matches", "Forecasts"),
]


def record(edition: Edition) -> Record | None:
    """That of the whole pool, and failing that of this competition alone."""
    card = edition.scorecard
    if edition.record:
        return _of_pool(edition, edition.record)
    if not card:
        return None
    favourites, said = _so_far(card)
    said.append(NO_ODDS.format("matches"))
    facts = [_made(card), *[_UNFAIR.removesuffix(".")] * card["in_tuning_years"]]
    return Record(favourites, said, facts, None, [], [_scorecard(edition, card)])


def _of_pool(edition: Edition, record: Json) -> Record:
    tested, bins = record["walk_forward"], record["calibration"]
    scores, worded = tested["scores"], edition.sport.worded
    favourites = Favourites.of((b["matches"], b["predicted"], b["observed"]) for b in bins["bins"])
    gaps = {key: gap for key in _RIVALS if (gap := Gap.of(scores, key))}
    priced = next((row["matches"] for row in scores if row["model"] == "bookmakers"), 0)
    said = [
        favourites.sentence if favourites else "We made no side more likely than not to win.",
        against(_ELO, gaps["elo"]) if "elo" in gaps else f"These forecasts come from {_ELO}.",
        against("the bookmakers", gaps["bookmakers"], f"In the {priced:,} matches with odds")
        if priced
        else NO_ODDS.format("matches"),
    ]
    span = f"{day(scores[0]['from'])} to {day(scores[0]['to'])}"
    facts = [f"Tested on {bins['matches']:,} matches, {span}", REBUILT]
    how = (
        "We went back and forecast each match again from earlier results alone, with settings "
        "chosen before the first of them, and without team news. None of these forecasts was "
        "published at the time.",
        "Elo is the simplest serious rival: one number a team, moved by each result."
        + " Bookmakers know what we do not, such as who is injured." * bool(priced),
    )
    chart = rivals.errors({_RIVALS[key]: gap for key, gap in gaps.items()}, worded("matches"))
    shown = [Section("How we compare", [chart, Prose([*map(worded, how)])], layout="pair")]
    if card := edition.scorecard:
        so_far = [_made(card) + ".", *_so_far(card)[1], *[_UNFAIR] * card["in_tuning_years"]]
        shown.append(Section("This competition so far", [Prose([worded(" ".join(so_far))])]))

    unfair = any(row["in_tuning_years"] for row in tested["holdouts"])
    samples = [row | {"sample": worded(row["sample"])} for row in scores]
    tables = [
        _scores("record", "Over the whole test", samples),
        _scores("holdouts", "One period at a time", tested["holdouts"], f"* {_UNFAIR}" * unfair),
        Table(
            "calibration", "What we said, and what happened", _BINS, bins["bins"], captioned=True
        ),
    ]
    folded = [Section("The test in full", tables, _ERROR, folded=True)]
    folded += [_scorecard(edition, card)] if card else []
    picture = subjects.calibration(bins["bins"], bins["matches"], edition.sport)
    return Record(favourites, said, facts, picture, shown, folded)


def _made(card: Json) -> str:
    """Only a forecast that `record` kept before its match counts as made at the time."""
    kept, played = card["at_the_time"], card["matches"]
    opening = f"{counted(played, 'match', 'matches')} played"
    if kept in (0, played):
        return (
            f"{opening}, with forecasts {_ORIGINS[AT_THE_TIME if kept else RECONSTRUCTED].lower()}"
        )
    return f"{opening}: forecasts of {kept:,} recorded at the time, and the rest rebuilt afterwards"


def _so_far(card: Json) -> tuple[Favourites | None, list[str]]:
    favourites = Favourites.of(
        (1, match[f"p_{side}"], match[f"{side}_score"] > match[f"{other}_score"])
        for match in card["forecasts"]
        for side, other in (("home", "away"), ("away", "home"))
    )
    whole = [row for row in _ours_first(card["stages"], "stage") if row["sample"] == "All"]
    said = [favourites.sentence if favourites else "We made no side more likely than not to win."]
    gap = Gap.of(whole, "elo")
    return favourites, [*said, against(_ELO, gap) if gap else f"These forecasts come from {_ELO}."]


def _ours_first(rows: Sequence[Json], label: str) -> list[Json]:
    """A scorecard has Elo first and the difference on our row. A record has them the other way."""
    turned, found = {"difference": "difference", "low": "high", "high": "low"}, []
    for sample, both in groupby(rows, lambda row: row[label]):
        named: Json = {"sample": _ORIGINS.get(sample) or _period(sample)}
        elo, *models = (row | named for row in both)
        for model in models:
            found.append(model | dict.fromkeys(turned))
            elo = elo | {new: model[old] and -model[old] for new, old in turned.items()}
        found.append(elo)
    return found


def _period(stage: str) -> str:
    return month(date.fromisoformat(f"{stage}-01")) if re.fullmatch(r"\d{4}-\d\d", stage) else stage


def _scorecard(edition: Edition, card: Json) -> Section:
    rows = _ours_first(card["stages"], "stage")
    rows += _ours_first(card["origins"], "made") * (0 < card["at_the_time"] < card["matches"])
    table = _scores("scorecard", edition.title, rows, edition.sport.worded(f"{_made(card)}."))
    return Section("This competition so far, in full", [table], _ERROR, folded=True)


def _scores(name: str, title: str, rows: Sequence[Json], note: str = "") -> Table:
    """One row for each sample and forecaster, from the rows of a backtest's breakdown."""
    shown = [
        row
        | {"sample": row["sample"] + " *" * row.get("in_tuning_years", False)}
        | {"who": _RIVALS.get(row["model"], "Our model")}
        | {"interval": _interval(row)}
        for row in rows
    ]
    columns = [
        Column("sample", "Sample", "name"),
        Column("matches", "Matches", minor=True),
        Column("who", "Forecaster", "text"),
        Column("rps", "Error", digits=4),
        Column("log_loss", "Log loss", digits=3, minor=True),
        Column("difference", "Gap to us", "signed", 4, "Gap"),
        Column("interval", "Margin (95%)", "span", minor=True),
    ]
    return Table(name, title, columns, shown, note, captioned=True)


def _interval(row: Json) -> str | None:
    return None if row["low"] is None else f"{signed(row['low'], 4)} to {signed(row['high'], 4)}"
