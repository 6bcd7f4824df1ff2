"""What the two regressions see besides the filter's estimate. All of it precedes the race."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from formbook.arrays import Floats
from formbook.races.dynamic.memory import Memory
from formbook.races.dynamic.regression import Evidence
from formbook.races.dynamic.rows import Rows
from formbook.races.dynamic.skills import FORM, LEVEL, RANKED, STREAK, TRAITS, Estimates


class Habit(NamedTuple):
    """A fading mean of some value over the rows that share a key."""

    key: tuple[str, ...]
    value: str
    days: float
    doubt: float  # the weight of a prior mean of zero


FIELD = 50  # the starters at which `log_size` is 0

HABITS = {
    "venue": Habit(("athlete", "venue"), "surprise", 1500, 3),
    "nation_form": Habit(("nation",), "surprise", 12, 10),
    "nation_venue": Habit(("nation", "venue"), "surprise", 1500, 20),
    "nation": Habit(("nation",), "performance", 700, 10),
    "nation_newcomers": Habit(("nation",), "early_surprise", 2000, 10),
    "volatility": Habit(("athlete",), "swing", 500, 8),
    "ski_speed": Habit(("athlete",), "ski_speed", 200, 2),
    "results": Habit(("athlete",), "result", 120, 1),
    "results_here": Habit(("athlete", "discipline"), "result", 300, 1),
    "career": Habit(("athlete",), "result", 1200, 2),
    "finishing": Habit(("athlete",), "finished", 400, 6),
    "finishing_here": Habit(("athlete", "discipline"), "finished", 250, 3),
}

# Each feature's prior deviation, as a multiple of the usual one.
SHIFTS = {
    **dict.fromkeys(("level", "curvature", "variance", "debut", "away", "young", "at_home"), 1),
    **dict.fromkeys(("starts", "starts_here", "results", "results_here", "career"), 1),
    **dict.fromkeys(("form", "streak", "traits", "venue", "nation_form", "nation_venue"), 3),
    **dict.fromkeys(("volatility", "ski_speed", "finishing_here"), 2),
    **dict.fromkeys(("nation", "like_nation", "like_nation_newcomers"), 2),
    **dict.fromkeys(("bib", "log_bib", "bib_past_15", "bib_past_30", "skill_by_bib"), 3),
    **dict.fromkeys(("head_start", "skill_by_head_start"), 6),
}
STRETCHES = {"one": 2, "skill": 0.5, "variance": 1, "volatility": 2, "pursuit": 3, "bibs": 1}
FINISHING = {
    "one": 10,
    **dict.fromkeys(("finishing", "finishing_here"), 4),
    **dict.fromkeys(("skill", "log_standing", "past_15", "past_30", "log_size", "debut"), 1),
    **dict.fromkeys(("log_bib", "bib_past_30", "bibs", "outsider_starts", "results_here"), 1),
}


def memories() -> dict[str, Memory]:
    return {name: Memory(habit.days) for name, habit in HABITS.items()}


def lessons(rows: Rows, before: Estimates, surprise: Floats, complete: Floats) -> dict[str, Floats]:
    """The values that habits are means of. `complete` marks races that list their non-finishers."""
    finishes = rows.finishes
    ranked = finishes.outcome == RANKED
    surprise = np.where(ranked, surprise, np.nan)
    return {
        "surprise": surprise,
        "performance": surprise + rows.centred(before.parts.sum(axis=1)),
        "early_surprise": np.where(before.variance > 0.5, surprise, np.nan),
        "swing": np.abs(surprise) - 0.8,
        "ski_speed": finishes.course_time - finishes.time,
        "result": np.log((rows.size + 1) / finishes.rank) - 1,
        "finished": np.where(complete, rows.centred(ranked * 1.0), np.nan),
    }


def features(
    rows: Rows,
    before: Estimates,
    remembered: Mapping[str, Memory],
    values: Mapping[str, Floats] | None = None,
) -> tuple[Evidence, Floats]:
    """The evidence on places, and on finishing. With `values`, the memories move on."""
    found, counts = {}, {}
    for name, habit in HABITS.items():
        keys = rows.key(*habit.key)
        learned = None if values is None else values[habit.value]
        total, counts[name] = remembered[name].recall(keys, rows.day, learned)
        found[name] = np.where(keys == 0, 0, total / (counts[name] + habit.doubt))
    skill = rows.centred(before.parts.sum(axis=1))
    standing = np.log(rows.standing(skill))
    bibs, pursuit = ~np.isnan(rows.bib), ~np.isnan(rows.head_start)
    doubt, here = np.minimum(before.variance, 1), counts["results_here"]
    # Starts are set against the field's most, so a discipline's old data still shows who races it.
    most = np.maximum.reduceat(here, rows.bounds[:-1])[rows.race]
    found |= {
        "one": np.ones(len(skill)),
        "skill": skill,
        "level": before.parts[:, LEVEL],
        "form": before.parts[:, FORM],
        "streak": before.parts[:, STREAK],
        "traits": before.parts[:, TRAITS],
        "curvature": np.sqrt(1 + skill**2),
        "variance": np.sqrt(before.variance) - 0.5,
        "debut": np.isnan(before.away),
        "away": np.log1p(np.maximum(before.away, 0) / 14),
        "young": np.exp(-np.maximum(before.career, 0) / 1000),
        "at_home": rows.at_home,
        "starts": np.log1p(counts["results"]),
        "starts_here": rows.centred(np.log1p(8 * here / (most + 0.3))),
        "like_nation": (found["nation"] - skill) * doubt * (rows.key("nation") != 0),
        "like_nation_newcomers": found["nation_newcomers"] * doubt,
        "bibs": bibs,
        "bib": 2 * rows.bib / (rows.field or rows.size),
        "log_bib": np.log(rows.bib / 30),
        "bib_past_15": rows.bib > 15,
        "bib_past_30": rows.bib > 30,
        "skill_by_bib": skill * bibs,
        "pursuit": pursuit,
        "head_start": rows.lead,
        "skill_by_head_start": skill * pursuit,
        "log_standing": standing - 3,
        "past_15": np.maximum(standing - np.log(15), 0),
        "past_30": np.maximum(standing - np.log(30), 0),
        "log_size": np.log(np.bincount(rows.race, rows.weight) / FIELD)[rows.race],
    }
    # A favourite's few results may be a gap in the data. An outsider's are runs that missed a cut.
    found["outsider_starts"] = found["starts_here"] * np.minimum(standing / np.log(30), 1)
    shifts, stretches, finishing = (
        _columns([found[name] for name in names]) for names in (SHIFTS, STRETCHES, FINISHING)
    )
    return Evidence(skill, np.sqrt(1 + before.variance), shifts, stretches), finishing


def _columns(values: list[Floats]) -> Floats:
    """What is not known counts as 0."""
    table = np.array(values, np.float64).T.copy()
    table[np.isnan(table)] = 0
    return table
