"""Replay the World Cup 2026 day by day through a scratch store, and score what it said.

    python benchmarks/accuracy_matchday.py [../shared/data/international]

The pool is a new one and the format has no results, so nothing that ships can leak in. Each
morning is forecast from what has been stored by then, with the matchday layers and without.
"""

import json
import os
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

import formbook as fb
from formbook.competitions import catalog
from formbook.evaluation.metrics import outcomes_of, paired_difference, rps

NAME, POOL = "world-cup-2026", "replay"
SIDES = ("home", "away")
CHANCES = ("p_home_win", "p_draw", "p_away_win")


def provider_replies(folder):
    """By the day from which each counts, rebuilt from a record of API-Football's figures.

    The record has no times. An absence is taken to be known as its match's day begins, which
    flatters the layer, and a match's shots as that day ends.
    """

    def load(name):
        return json.loads((folder / f"wc2026_{name}_processed.json").read_text())

    matches = load("events")["completed_matches"]
    figures = {frozenset(map(m.get, SIDES)): m for m in load("match_stats")["matches"]}
    absent = [(team, p) for team, own in load("injuries")["teams"].items() for p in own["players"]]
    players = sorted({player["name"] for _, player in absent})
    for match in matches:
        day, number = date.fromisoformat(match["date"]), int(match["provider_fixture_id"])
        fixture = {"id": number, "date": f"{day}T12:00:00+00:00", "status": {"short": "FT"}}
        listed = [
            {
                "team": {"name": team},
                "fixture": fixture,
                "player": {
                    "id": players.index(player["name"]),
                    "name": player["name"],
                    "type": "Missing Fixture" if "out" in player["status"] else "Questionable",
                },
            }
            for team, player in absent
            if player["fixture_id"] == number
        ]
        yield day, {"get": "injuries", "parameters": {"fixture": number}, "response": listed}
        if own := figures.get(frozenset(map(match.get, SIDES))):
            shots = {own[side]: own[f"{side}_stats"].get("Shots on Goal") for side in SIDES}
            entry = {
                "fixture": fixture,
                "teams": {side: {"name": match[side]} for side in SIDES},
                "goals": {side: match[f"{side}_score"] for side in SIDES},
                "statistics": [
                    {"team": {"name": team}, "statistics": [{"type": "Shots on Goal", "value": n}]}
                    for team, n in shots.items()
                ],
            }
            reply = {"get": "fixtures", "parameters": {"id": number}, "response": [entry]}
            yield day + timedelta(1), reply


def replay(data, scratch):
    shipped = catalog.shipped(NAME)
    text = (catalog.FOLDER / f"{NAME}.toml").read_text(encoding="utf-8").partition("[played]")[0]
    cup = scratch / "cup.toml"
    cup.write_text(text.replace('"men-international"', f'"{POOL}"'), encoding="utf-8")
    history = pl.read_csv(data / "results.csv", null_values="NA", try_parse_dates=True)
    fb.add(history.filter(pl.col("date") < shipped.start), pool=POOL, backfill=True)
    kicks = shipped.results().select("date", "home_team", "away_team", "shootout_winner")
    results = history.filter(pl.col("date") >= shipped.start, tournament="FIFA World Cup")
    results = results.join(kicks, ["date", "home_team", "away_team"], "left")
    replies = list(provider_replies(data / "feeds"))

    said, titles, decisions = [], [], []
    for day in pl.date_range(shipped.start, shipped.end + timedelta(1), eager=True):
        arrived = [reply for known, reply in replies if known == day]
        files = [scratch / f"{k}.json" for k in range(len(arrived))]
        for file, reply in zip(files, arrived, strict=True):
            file.write_text(json.dumps(reply))
        for news in (files, results.filter(date=day - timedelta(1))):
            if len(news):
                fb.add(news, pool=POOL, observed_at=day)
        plain = fb.forecast(cup, as_of=day, policies="no-matchday")
        titles.append(plain.teams.select("team", "p_champion", date=day))
        if results.filter(date=day).height:
            layered = fb.forecast(cup, as_of=day, sims=1000)
            today = [each.matches.filter(date=day) for each in (plain, layered)]
            kept = today[0].select("date", *SIDES, *CHANCES)
            said.append(kept.with_columns(layered=today[1].select(CHANCES).to_numpy()))
            if layered.matchday is not None:
                decisions.append(layered.matchday.filter(date=day))
    return cup, results, pl.concat(said), pl.concat(titles), pl.concat(decisions)


def main(data, scratch):
    cup, results, said, titles, decisions = replay(data, scratch)
    named = results.rename({"home_team": "home", "away_team": "away"})
    turned = results.rename({"home_team": "away", "away_team": "home"})
    turned = turned.rename({"home_score": "away_score", "away_score": "home_score"})
    scored = said.join(pl.concat([named, turned], how="diagonal"), ["date", "home", "away"])
    outcomes = outcomes_of(scored)
    plain = rps(scored.select(CHANCES).to_numpy(), outcomes)
    layered = rps(scored["layered"].to_numpy(), outcomes)
    card = fb.scorecard(cup)
    print(card.stages)
    print(f"{scored.height} morning forecasts: RPS {plain.mean():.4f}")
    print(f"The scorecard, made afterwards: {np.mean(card.to_frame()['rps'].to_numpy()):.4f}")
    print(f"With the layers: {layered.mean():.4f}, {paired_difference(layered, plain)}")
    print(decisions.group_by("layer").agg(pl.len(), size=pl.col("applied").abs().mean()))

    moves = titles.with_columns(change=pl.col("p_champion").diff().over("team")).drop_nulls()
    moves = moves.with_columns(pl.col("date") - timedelta(1))
    print("The largest moves in a title chance, by the day that made them, before the final")
    before_final = moves.filter(pl.col("date") < pl.col("date").max())
    print(before_final.sort(pl.col("change").abs(), descending=True).head(6))
    print("Over the group stage, from the full store")
    again = fb.movers(cup, start="2026-06-11", end="2026-06-28", policies="no-matchday")
    print(again.rows.head(6))
    then = again.rows.filter(event="champion").join(titles.filter(date=date(2026, 6, 28)), "team")
    print("Furthest from that morning's forecast:", (then["p_to"] - then["p_champion"]).abs().max())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, pl.Config(tbl_rows=20, tbl_cols=-1):
        os.environ["FORMBOOK_HOME"] = folder
        main(Path(sys.argv[1] if sys.argv[1:] else "../shared/data/international"), Path(folder))
