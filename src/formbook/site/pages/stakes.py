"""What hangs on a match, and the next matches on which most does."""

from datetime import date, timedelta

from formbook.site.edition import Edition
from formbook.site.figures import Json, a_chance, in_words
from formbook.site.match_cards import scoreline
from formbook.site.pages.layout import Matches, Onward, Section
from formbook.site.pages.shared import SETTLED, event_phrase, event_weight, in_time, possessive

LEAST = 0.005  # swing that is worth a row

_SHOWN, _SOON, _WORTH_SAYING = 3, timedelta(3), 0.03


def stakes_of(edition: Edition, match: Json) -> list[Json]:
    """Each row lists its columns that are `proved`."""
    rows = edition.stakes.get((match["date"], match["home"], match["away"]), ())
    if match["knockout"]:  # the loser is out, unless the format gives it a second chance
        proved = ["p_if_loss"] * (not any(row["p_if_loss"] for row in rows))
        return [row | {"proved": proved} for row in rows if swing(row) >= LEAST]
    return [row | {"proved": _proved(edition, row)} for row in rows if swing(row) >= LEAST]


def _proved(edition: Edition, row: Json) -> list[str]:
    """The results of a group's last match after which it is certain, one way or the other."""
    fates: dict[str, set[str]] = {}
    for need in edition.needs.get(row["team"], ()):
        top = "through" if need["worst_place"] == 1 else "out" if need["best_place"] > 1 else ""
        fate = {"advance_groups": need["verdict"], "finish_1st_group": top}.get(row["event"], "")
        fates.setdefault(f"p_if_{need['own']}", set()).add(fate)
    sure = {key: float("through" in each) for key, each in fates.items() if each in SETTLED}
    return [key for key, chance in sure.items() if row.get(key) == chance]


def swing(row: Json) -> float:
    """It is 0 where no simulation had one of the results."""
    win, loss = row["p_if_win"], row["p_if_loss"]
    return 0 if win is None or loss is None else abs(win - loss)


def remark(edition: Edition, match: Json, team: str | None = None) -> str:
    """The largest stake in a match, or a team's largest, as a sentence."""
    rows = [row for row in stakes_of(edition, match) if team in (None, row["team"])]
    if not rows or swing(row := max(rows, key=_weight)) < _WORTH_SAYING:
        return ""
    name, what = edition.names(row["team"]), event_phrase(row["event"])
    chance, proved = f"{possessive(name)} chance of {what}", row["proved"]
    win, loss = in_words(row["p_if_win"]), in_words(row["p_if_loss"])
    if proved and not match["knockout"]:
        draw = row["p_if_draw"] if "p_if_draw" in proved else None
        best = f"A win gives {name} {a_chance(row['p_if_win'])} of {what}"
        if "p_if_win" in proved:
            best = f"A win{' or a draw' * (draw == 1)} makes {name} sure of {what}"
        if "p_if_loss" in proved:
            return f"{best}, and {'a draw or ' * (draw == 0)}a defeat ends that hope."
        return f"{best}, and a defeat leaves them {a_chance(row['p_if_loss'])}."
    if not match["knockout"]:
        return f"{chance} is {win} with a win and {loss} with a defeat."
    is_plain = row["p_if_win"] == 1 or row["p_if_loss"]
    return "" if is_plain else f"{chance} is {win} if they go through."


def first_leg(edition: Edition, match: Json) -> str:
    legs = (m for m in edition.played if m["knockout"] and m["m"] == match["m"])
    if not match["knockout"] or match["series"]:
        return ""
    return "".join(f"The first leg ended {scoreline(leg, edition.names)}." for leg in legs)


def section(edition: Edition) -> Section:
    """Of the next days' matches, those that move the chances most."""
    listed = [m for m in edition.coming if not m["fixture_inferred"]]
    days = sorted(match["date"] for match in listed if match["date"])
    last = max(days[:_SHOWN][-1], str(date.fromisoformat(days[0]) + _SOON)) if days else ""
    soon = [m for m in listed if m["date"] and m["date"] <= last] if last else edition.coming
    ties = {frozenset((m["home"], m["away"])): m for m in reversed(soon)}.values()
    weighed = sorted(ties, key=lambda m: -sum(map(_weight, stakes_of(edition, m))))
    chosen = {match["slug"] for match in weighed[:_SHOWN]}
    rows = [match for match in soon if match["slug"] in chosen]
    remarks = {m["slug"]: f"{first_leg(edition, m)} {remark(edition, m)}".strip() for m in rows}
    title = "The next matches that matter most" if last else "Matches that matter"
    title = title if len(soon) > len(rows) else "Next matches" if len(rows) > 1 else "Next match"
    lede = f"Each side's chance of winning{in_time(edition.sport)}, and what hangs on it."
    lede += " No source gives their dates or their order." * (not last)
    title, lede = map(edition.sport.worded, (title, lede))
    more = [
        ("matches.html", edition.sport.worded("All matches")),
        ("what-if.html", "Pick your own results"),
    ]
    onward = Onward(more[: 1 + bool(edition.simulator)] if rows else [])
    return Section(title, [Matches(rows, remarks=remarks), onward], lede)


def _weight(row: Json) -> float:
    return swing(row) * event_weight(row["event"])
