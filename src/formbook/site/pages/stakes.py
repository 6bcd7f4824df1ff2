"""What hangs on a match, and the next matches on which most does."""

from datetime import date, timedelta

from formbook.site.edition import Edition
from formbook.site.figures import Json, in_words
from formbook.site.pages.layout import Matches, Section
from formbook.site.pages.shared import event_phrase, event_weight, in_time, possessive

LEAST = 0.005  # swing that is worth a row

_SHOWN, _SOON, _WORTH_SAYING = 3, timedelta(3), 0.03


def stakes_of(edition: Edition, match: Json) -> list[Json]:
    rows = edition.stakes.get((match["date"], match["home"], match["away"]), ())
    return [row for row in rows if swing(row) >= LEAST]


def swing(row: Json) -> float:
    """It is 0 where no simulation had one of the results."""
    win, loss = row["p_if_win"], row["p_if_loss"]
    return 0 if win is None or loss is None else abs(win - loss)


def remark(edition: Edition, match: Json, team: str | None = None) -> str:
    """The largest stake in a match, or a team's largest, as a sentence."""
    rows = [row for row in stakes_of(edition, match) if team in (None, row["team"])]
    if not rows or swing(row := max(rows, key=_weight)) < _WORTH_SAYING:
        return ""
    chance = f"{possessive(edition.names(row['team']))} chance of {event_phrase(row['event'])}"
    win, loss = in_words(row["p_if_win"]), in_words(row["p_if_loss"])
    if not match["knockout"]:
        return f"{chance} is {win} with a win and {loss} with a defeat."
    is_plain = row["p_if_win"] == 1 or row["p_if_loss"]
    return "" if is_plain else f"{chance} is {win} if they go through."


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
    remarks = {match["slug"]: remark(edition, match) for match in rows}
    title = "The next matches that matter most" if last else "Matches that matter"
    title = title if len(soon) > len(rows) else "Next matches" if len(rows) > 1 else "Next match"
    lede = f"Each side's chance of winning{in_time(edition.sport)}, and what hangs on it."
    lede += " No source gives their dates or their order." * (not last)
    now = edition.forecast["provenance"]["cutoff"] or edition.today.isoformat()
    if days and days[0] < now:
        lede += " Some matches are past their dates, but this forecast has no result for them."
    title, lede = map(edition.sport.worded, (title, lede))
    return Section(title, [Matches(rows, remarks=remarks)], lede)


def _weight(row: Json) -> float:
    return swing(row) * event_weight(row["event"])
