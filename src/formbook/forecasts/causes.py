"""Which results moved each team's chances between two forecasts.

A result's effect is measured in the earlier forecast: the chance among the paths on which the
match had its real outcome, less the chance among all of them.
"""

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.competitions.events import ADVANCE
from formbook.competitions.match import Match
from formbook.forecasts.pipeline import Pipeline

_CELLS = 30_000_000  # slots and matches, over all the paths that are kept
_PATHS = 20_000
_NAMED = 2
_CLEAR = 3  # standard errors


def with_causes(rows: pl.DataFrame, before: Pipeline, after: Pipeline) -> pl.DataFrame:
    """Add `because`: the results that did most to move each chance the way that it went."""
    competition, played = before.competition, _new_results(before, after)
    if competition.teams != after.competition.teams:
        return rows.with_columns(because=pl.lit(None, pl.String))
    known = {m.key: k for k, m in enumerate(before.progress.matches) if m.certain and not m.locked}
    decided = (m for m in played if m.key in known and (not m.knockout or after.progress.winner(m)))
    foreseen = {known[m.key]: m for m in sorted(decided, key=lambda m: known[m.key])}
    effects = (
        _effects(before, after, foreseen, rows["event"].unique().to_list()) if foreseen else {}
    )
    ties = [m for m in played if m.knockout and m.key not in known][::-1]
    texts = []
    for team, event, change in rows.select("team", "event", "change").iter_rows():
        own = (
            effects[event][:, competition.index[team]] * np.sign(change) if effects else np.zeros(0)
        )
        best = [list(foreseen.values())[k] for k in np.argsort(-own)[:_NAMED] if own[k] > 0]
        # A tie that the earlier forecast could not name is the team's own last step, up or out.
        last = [m for m in ties if team in (m.home, m.away)][:1] * (
            event not in (*competition.place_events, ADVANCE)
        )
        named = [*last, *best][:_NAMED] if change else []
        texts.append("; ".join(f"{m.home} {m.score} {m.away}" for m in named) or None)
    return rows.with_columns(because=pl.Series(texts, dtype=pl.String))


def _new_results(before: Pipeline, after: Pipeline) -> list[Match]:
    old = {match.key for match in before.progress.matches if match.result}
    return [match for match in after.progress.matches if match.score and match.key not in old]


def _effects(
    before: Pipeline, after: Pipeline, results: dict[int, Match], events: list[str]
) -> dict[str, Floats]:
    """By event, as (results, teams). An effect that is within the noise is 0."""
    competition = before.competition
    most = min(_PATHS, _CELLS // (competition.size + len(results)))
    slots, outcomes, _ = before.sample(most, list(results)).split(competition.size, len(results))
    real = []
    for position, match in results.items():
        home = before.progress.matches[position].home
        outcome = match.outcome if match.home == home else 2 - (match.outcome or 0)
        real.append(2 * (after.progress.winner(match) != home) if match.knockout else outcome)
    happened = (outcomes == np.array(real)[:, None]).astype(np.float32)
    seen, effects = np.maximum(happened.sum(axis=1, keepdims=True), 1), {}
    for event in events:
        held = np.zeros((len(competition.teams), slots.shape[1]), np.float32)
        np.put_along_axis(held, slots[list(competition.events[event])], 1, axis=0)
        chance = held.mean(axis=1)
        effect = happened @ held.T / seen - chance
        effects[event] = effect * (np.abs(effect) > _CLEAR * np.sqrt(chance * (1 - chance) / seen))
    return effects
