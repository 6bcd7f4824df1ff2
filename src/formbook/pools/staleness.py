"""Notes on missing and overdue results, and how to add them."""

from datetime import date, timedelta
from itertools import pairwise

import polars as pl

from formbook.competitions.match import Match
from formbook.competitions.progress import Progress
from formbook.data.matches import HAS_RESULT
from formbook.notes import RESULTS, Note, Remedy, command
from formbook.pools.fitting import Fit
from formbook.pools.history import History
from formbook.pools.snapshot import shipped

# Longer than any break in the international calendar; a league's summer is longer still.
_BREAK, _SUMMER = timedelta(60), timedelta(110)
_FIRST_WEEK, _THREE_WEEKS = timedelta(7), timedelta(21)
_FULLER = 1.25  # a history with this many times a selection's results is no longer that selection


def gaps(history: History, fit: Fit) -> list[str]:
    return [*_breaks(history, fit), *_selection(history)]


def _selection(history: History) -> list[str]:
    """Shipped results that are only a selection say so, until fuller ones have replaced them."""
    snapshot = shipped(history.pool)
    if not (snapshot and snapshot.coverage):
        return []
    since, last = snapshot.whole.results_to, snapshot.checkpoints[-1].results_to
    seen = history.matches.filter(HAS_RESULT, pl.col("date").is_between(since, last, "right"))
    selected = snapshot.recent.filter(pl.col("date") < history.today).height
    if not 0 < seen.height <= _FULLER * selected:
        return []
    text = f"Results run to {seen['date'][-1]}, but after {since} they are a selection: "
    mend = Remedy("{} fetches the rest.", command("update", history.pool))
    return [Note(f"{text}{snapshot.coverage}.", mend)]


def _breaks(history: History, fit: Fit) -> list[str]:
    snapshot = shipped(history.pool)
    pause = _BREAK if snapshot and snapshot.kind == "nations" else _SUMMER
    mend = (
        Remedy("{} fetches them, or pass a file with {}.", command("update", history.pool), RESULTS)
        if fit.checkpoint
        else Remedy("Add them with {} or {}.", command("add"), RESULTS)
    )
    if fit.results_to is None:
        return [Note("No results are known, so all teams are rated alike.", mend)]
    if fit.checkpoint:
        since = fit.checkpoint.results_to
        later = history.matches.filter(HAS_RESULT, pl.col("date") > since)["date"].unique().sort()
        for last, following in pairwise([since, *later]):
            if following - last > pause:
                return [Note(f"Results between {last} and {following} are missing.", mend)]
    age = history.today - fit.results_to
    if age > pause:
        return [
            Note(f"Results stop on {fit.results_to}; the last {age.days} days are missing.", mend)
        ]
    return []


def overdue(history: History, progress: Progress, *, simulated: bool = True) -> list[str]:
    # Without --as-of, yesterday's match may not have ended yet in the user's time zone.
    due = history.today - timedelta(0 if history.as_of else 1)
    late = [m for m in progress.matches if m.certain and not m.result and (m.day or due) < due]
    if progress.competition.is_long:
        return _behind(history, progress, late, simulated)
    if not late:
        return _not_begun(history, progress)
    first, pool = late[0], {"pool": history.pool} if history.pool else {}
    others = f" and {len(late) - 1} more" if len(late) > 1 else ""
    text = f"No result yet for {first.home} v {first.away} ({first.setting.date}){others}."
    return [Note(text, Remedy("Use {} or {}.", command("add", "FILE", **pool), RESULTS))]


def _not_begun(history: History, progress: Progress) -> list[str]:
    """Without dates no match is overdue, but a tournament that has started has some results."""
    cup = progress.competition
    if progress.results_to or history.today - cup.start < _FIRST_WEEK:
        return []
    between = history.matches.filter(
        HAS_RESULT,
        pl.col("date").is_between(cup.start, cup.start + _FIRST_WEEK),
        pl.all_horizontal(pl.col("home_team", "away_team").is_in(cup.teams)),
    )
    labels = between["tournament"].drop_nulls().mode().sort()
    mend = (
        Remedy(
            f'Its teams met that week under "{labels[0]}". If those are its matches, put '
            f'tournament = "{labels[0]}" in {cup.file}.'
        )
        if len(labels)
        else Remedy("Give them with {}, or mend its `start`.", RESULTS)
    )
    return [Note(f"{cup.spec.title} began on {cup.start}, but none of its results is known.", mend)]


def thin(fit: Fit, progress: Progress) -> list[str]:
    """Under five results a club, a season's ratings are still mostly their prior."""
    clubs = len(progress.competition.teams) if progress.competition.season else 0
    if progress.tables_finished or not 0 < 2 * fit.results < 5 * clubs:
        return []
    mend = Remedy("Give last season's file as well.")
    return [Note(f"The ratings rest on only {fit.results} results.", mend)]


def _behind(history: History, progress: Progress, late: list[Match], simulated: bool) -> list[str]:
    """Estimated dates are rough, so it takes three rounds or weeks of them to be overdue."""
    title, a_round = progress.competition.spec.title, len(progress.competition.teams) // 2
    rough = (m.estimated and history.today - (m.day or date.min) < _THREE_WEEKS for m in late)
    if all(rough) and len(late) < 3 * a_round:
        return []
    fetch = command("update", history.pool) if shipped(history.pool) else command("add")
    mend = Remedy("Add the results with {} or {}.", fetch, RESULTS)
    about = "about " if any(match.estimated for match in late) else ""
    late = sorted(late, key=lambda match: match.day or date.min)
    if len(late) == 1:
        missing = f"{late[0].home} v {late[0].away} ({about}{late[0].day}) has no result"
        missing += ", and is simulated" * simulated
    else:
        missing = history.sport.worded(
            f"{about}{len(late)} matches that were due by now have no result"
        )
        missing += ", and are simulated" * simulated
    if not (day := _known_until(history, progress, late, a_round // 2)):
        return [Note(f"In {title}, {missing}.", mend)]
    return [Note(f"Out of date: this shows {title} as of {day}, since {missing}.", mend)]


def _known_until(
    history: History, progress: Progress, late: list[Match], postponed: int
) -> date | None:
    """The day after the results that are whole, but for so many `postponed` matches."""
    last = progress.results_to or date.min
    due = [m.day for k, m in enumerate(late) if m.day and (m.day >= last or k >= postponed)]
    if not due:
        return None
    seen = HAS_RESULT & (pl.col("date") <= due[0])
    tables = history.matches, history.elsewhere
    played = {day for table in tables for day in table.filter(seen)["date"].unique()}
    before = [min(day + timedelta(1), due[0]) for day in played]
    return max([*before, progress.competition.start])
