"""Made-up histories, drawn from known strengths."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from formbook.data.matches import conform

OPENING_DAY = date(2020, 8, 1)


def table(*rows, **columns):
    """Matches from (days after the opening day, home, away, home goals, away goals)."""
    dated = [(OPENING_DAY + timedelta(days=int(day)), *rest) for day, *rest in rows]
    names = ["date", "home_team", "away_team", "home_score", "away_score"][: len(rows[0])]
    return conform(pl.DataFrame(dated, schema=names, orient="row").with_columns(**columns))


def league(teams=10, rounds=18, *, level=0.2, spread=0.25, days=7, seed=0):
    """A round robin by the circle method. Team 00 is the weakest, and an odd team sits out."""
    rng = np.random.default_rng(seed)
    strength = np.linspace(-1.7, 1.7, teams) * spread
    circle, rows = list(range(teams + teams % 2)), []
    for number in range(rounds):
        for pair in zip(circle[: len(circle) // 2], circle[::-1], strict=False):
            home, away = pair[:: (-1) ** number]
            if max(pair) < teams:
                gap = strength[home] - strength[away] + 0.15
                score = rng.poisson(np.exp([level + gap, level - gap])).tolist()
                rows.append((days * number, f"Team {home:02}", f"Team {away:02}", *score))
        circle.insert(1, circle.pop())
    return table(*rows)


def tangle(seed, matches=90, teams=12):
    """Everything awkward at once: late debuts, double days, neutral grounds and extra time."""
    rng = np.random.default_rng(seed)
    rows = []
    for row, day in enumerate(np.sort(rng.integers(0, matches // 3, matches)) * 40):
        home, away = rng.choice(4 + (teams - 3) * row // matches, 2, replace=False)
        rows.append((day, f"Team {home:02}", f"Team {away:02}", *rng.poisson(1.5, 2).tolist()))

    def column(*choices):
        return pl.Series([choices[i] for i in rng.integers(len(choices), size=matches)])

    return table(
        *rows,
        neutral=column(True, False, None),
        extra_time=column(True, False, None, None),
        tournament=column("Friendly", "Gulf Cup", "FIFA World Cup", None),
        country=column("Team 00", "Team 01", "Team 09", "Elsewhere", None),
    )
