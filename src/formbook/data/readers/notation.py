"""How people write a score, and the state of a match."""

import re
from typing import NamedTuple

_DASH = r"\s*[-:\u2010-\u2015\u2212]\s*"
_GOALS = r"(?:0|[1-9]\d{0,2})"
_PENS = r"(?:on )?(?:penalties|pens?|pso|p)\.?"

GOALS = re.compile(
    rf"(?:\((?P<home_pens>\d\d?)\) ?)?(?P<home>{_GOALS}){_DASH}(?P<away>{_GOALS})"
    r"(?: ?\((?P<away_pens>\d\d?)\))?"
)
"""`2-1`, or FBref's `(4) 1-1 (3)`."""

REMARK = re.compile(
    r"[ ,;(\[]*(?<![^\W\d])(?:"
    r"(?P<aet>a\.?e\.?t\.?|after extra time)|(?P<awarded>awarded|awd\.?|w/o)"
    rf"|(?P<before>{_PENS}:? ?)?(?<!\d)(?P<home>\d\d?){_DASH}(?P<away>\d\d?)(?(before)| ?{_PENS})"
    r")(?!\w)[)\]]*",
    re.IGNORECASE,
)
"""`aet`, `(4-3 pens)`, `pens 4-3` or `awarded`."""

TURNED_INTO_DATE = (
    "looks like a score that a spreadsheet turned into a date or a time. "
    "Format the column as text and enter the scores again, or use two columns."
)
_DATE_OR_TIME = re.compile(
    r"\d+[-/.]\d+[-/.]\d+.*|\d\d?[-/. ]+[^\W\d]{3,4}\.?([-/. ]\d+)?|[^\W\d]{3,4}[-/. ]\d+.*"
    r"|\d\d?/\d\d?|\d{5}(\.0)?|0\.\d{4,}|\d+:\d\d:\d\d.*|\d\d?:0\d.*|\d\d:\d\d|0\d[-.:]\d\d?\.?"
)

_STATUS_WORDS = {
    "played": "played, finished, match finished, final, ft, full time, completed, aet, pen",
    "awarded": "awarded, awd, walkover, w/o, wo, forfeit",
    "scheduled": "scheduled, fixture, upcoming, not started, ns, timed, tbd, v, vs, vs., -:-, ?",
    "postponed": "postponed, pst, ppd, pp, p-p, suspended",
    "void": "void, annulled, abandoned, abd, a-a, cancelled, canceled, canc",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split(", ")}


class Score(NamedTuple):
    """What a score cell can say."""

    home_score: int | None = None
    away_score: int | None = None
    home_penalties: int | None = None
    away_penalties: int | None = None
    extra_time: bool | None = None
    status: str | None = None


def parse_status(text: str) -> str:
    """One of the five statuses, from any usual word for it."""
    if text.casefold() not in _STATUSES:
        raise ValueError(f"is not a status. Use one of {', '.join(_STATUS_WORDS)}.")
    return _STATUSES[text.casefold()]


def parse_score(text: str) -> Score:
    """A score with its remarks, or a word such as `postponed` in its place."""
    if text.casefold() in _STATUSES:
        return Score(status=_STATUSES[text.casefold()])
    if _DATE_OR_TIME.fullmatch(text):
        raise ValueError(TURNED_INTO_DATE)
    goals = GOALS.fullmatch(REMARK.sub("", text))
    if not goals:
        raise ValueError('is not a score. Write it like "2-1", "2-1 aet" or "1-1 (4-3 pens)".')
    numbers = goals.group("home", "away", "home_pens", "away_pens")
    home, away, home_pens, away_pens = (None if n is None else int(n) for n in numbers)
    score = Score(home, away, home_pens, away_pens)
    for remark in REMARK.finditer(text):
        if remark["aet"]:
            score = score._replace(extra_time=True)
        elif remark["awarded"]:
            score = score._replace(status="awarded")
        else:
            home_pens, away_pens = int(remark["home"]), int(remark["away"])
            score = score._replace(home_penalties=home_pens, away_penalties=away_pens)
    return score
