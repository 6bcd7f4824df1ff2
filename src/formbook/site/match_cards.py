"""A match as a card, and its day and kick-off as a reader sees them."""

from datetime import date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from markupsafe import Markup, escape

from formbook.site.figures import DASH, Json, day, percent
from formbook.site.names import Names

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def when(match: Json, *, year: bool = False) -> Markup:
    """No source has a date for an inferred fixture, so the one that the model assumes is hidden."""
    if match["fixture_inferred"] or not match["date"]:
        return Markup("Date not known")
    if match["date_estimated"]:
        return Markup(f"About {day(match['date'], year=year)} (estimated)")
    exact = _moment(match["date"], match["time"], match["time_zone"], year)
    return exact + " (provisional)" * match["date_provisional"]


@lru_cache(1024)
def _moment(iso: str, clock: str | None, zone: str | None, year: bool) -> Markup:
    """With a zone, site.js can rewrite it in the reader's."""
    words = f"{_WEEKDAYS[date.fromisoformat(iso).weekday()]} {day(iso, year=year)}"
    if clock:
        words += f", {clock}" + " local time" * (not zone)
    if clock and zone:
        words += f" {zone.rpartition('/')[2].replace('_', ' ')}" + " time" * ("/" in zone)
        try:
            local = datetime.fromisoformat(f"{iso}T{clock}").replace(tzinfo=ZoneInfo(zone))
            iso = local.isoformat(timespec="minutes")
        except (ValueError, OSError, ZoneInfoNotFoundError):
            pass  # it is then shown only as it was given
    return Markup(f'<time datetime="{iso}"{" data-year" * year}>{escape(words)}</time>')


def scoreline(match: Json, names: Names) -> str:
    score = (match["locked_score"] or "v").replace("-", DASH)
    return f"{names(match['home'])} {score} {names(match['away'])}"


def result_for(team: str, match: Json, names: Names) -> str:
    """What follows a team's name: "beat Iran 2-0", with a score that stays on one line."""
    goals = [*map(int, match["locked_score"].split("-"))]
    own, other = goals[:: 1 if team == match["home"] else -1]
    rival = names(match["away" if team == match["home"] else "home"])
    score = f"{max(goals)}{DASH}\N{WORD JOINER}{min(goals)}"
    if winner := match["shootout_winner"]:
        return f"{'beat' if winner == team else 'lost to'} {rival} in a shoot-out"
    if own == other:
        return f"drew {score} with {rival}"
    return f"beat {rival} {score}" if own > other else f"lost {score} to {rival}"


def card(match: Json, names: Names, has_draws: bool) -> Markup:
    """Written once, since a match is listed on several pages."""
    goals = [int(each) for each in (match["locked_score"] or "").split("-") if each]
    rebuilt = "rebuilt chances" * bool(goals and match["p_home_win"])
    inferred = "inferred fixture" * match["fixture_inferred"]
    label = ", ".join(filter(None, (match["label"], rebuilt, inferred)))
    parts = [f'<span class="when"><span>{when(match)}</span> <span>{escape(label)}</span></span>']
    for k, side in enumerate(("home", "away")):
        team, chance = match[side], match[f"p_{side}_win"]
        on_penalties = match["shootout_winner"] == team
        won = on_penalties or bool(goals and goals[k] > goals[1 - k])
        name = f"{escape(names(team))}{' <small>won the shoot-out</small>' * on_penalties}"
        parts.append(f'<span class="side{" won" * won}">')
        parts.append(f'<span class="who"{names.attribute(team)}>{name}</span> ')
        parts.append(f"<b>{goals[k]}</b> " if goals else "")
        parts.append("</span>" if chance is None else f"{_shaded('odds', chance)}</span>")
    if has_draws and match["p_draw"] is not None:
        parts.append(_shaded("level", match["p_draw"], "<small>Draw</small> "))
    return Markup("".join(parts))


def _shaded(kind: str, chance: float, label: str = "") -> str:
    return f'<span class="{kind}" style="--p:{chance:.2f}">{label}{escape(percent(chance))}</span>'
