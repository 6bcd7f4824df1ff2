"""Parse written scores, match statuses and notes."""

import re
from typing import NamedTuple

from formbook.data.readers.sheet import header_key

DASH = r"\s*[-:\u2010-\u2015\u2212]\s*"
_GOALS = r"(?:0|[1-9]\d{0,2})"
_PENS = r"(?:on )?(?:penalties|pens?|pso|pks?|p)\.?"
OVERTIME = r"(?<=[\d (/])(?:\d?ot\d?(?:/so)?|overtime|(?-i:SO|S/O))(?=\W*$)"
"""Either way the score has a winner, for a shoot-out in ice hockey counts as one goal."""
TYPED_OVERTIME = re.compile(rf"(?i:{OVERTIME})|\d ?\(?(?:\d?OT\d?|SO)\b")

GOALS = re.compile(
    rf"(?:\((?P<home_pens>\d\d?)\) ?)?(?P<home>{_GOALS}){DASH}(?P<away>{_GOALS})"
    r"(?: ?\((?P<away_pens>\d\d?)\))?"
)
"""`2-1`, or FBref's `(4) 1-1 (3)`."""

REMARK = re.compile(
    r"[ ,;(\[]{0,9}(?<![^\W\d])(?:"
    rf"(?P<aet>a\.?e\.?t\.?|after extra time|{OVERTIME})|(?P<awarded>awarded|awd\.?|w/o)"
    rf"|(?P<before>{_PENS}:? ?)?(?<!\d)(?P<home>\d\d?){DASH}(?P<away>\d\d?)(?(before)| ?{_PENS})"
    r")(?!\w)[)\]]*",
    re.IGNORECASE,
)
"""`aet`, `(4-3 pens)`, `pens 4-3` or `awarded`."""

# Other spellings in a score's cell, each with the one that `GOALS` and `REMARK` know.
_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in {
        r"\[\w\]": "",
        r"(?<=\d) ?[x\u00d7] ?(?=\d)": "-",
        r"\b(n\. ?v|d\.?t\.?s|a\.p|et|(after )?extra time|prol|pr[oó]rroga)\b(?<!\.et)\.?": "aet",
        r"\b([in]\. ?e|t\.?a\.?b|d\.?c\.?r|k|pks?|penales)\b\.?": "pens",
        rf"^(\d+) ?\((\d+)\){DASH}(?:(\d+) ?\((\d+)\)|\((\d+)\) ?(\d+))": r"(\2) \1-\3\6 (\4\5)",
        rf"\((\d+{DASH}\d+)\) ?{_PENS}$": r"(\1 pens)",
    }.items()
]
_BRACKET = re.compile(
    rf"[(\[](?:ht:? ?)?(\d+){DASH}(\d+)(?:[,;] ?\d+{DASH}\d+)*(?: ht)?[)\]]", re.I
)

TURNED_INTO_DATE = (
    "looks like a score that a spreadsheet turned into a date or a time. "
    "Format the column as text and enter the scores again, or use two columns."
)
_DATE_OR_TIME = re.compile(
    r"\d+[-/.]\d+[-/.]\d+.*|\d\d?[-/. ]+[^\W\d]{3,4}\.?([-/. ]\d+)?|[^\W\d]{3,4}[-/. ]\d\d+.*"
    r"|\d\d?/\d\d?|\d{5}(\.0)?|0\.\d{4,}|\d+:\d\d:\d\d.*|\d\d?:0\d.*|\d\d:\d\d|0\d[-.:]\d\d?\.?"
    r"|[^\W\d]{3,4}[-/. ]\d"
)


class ScoreCell(NamedTuple):
    """What a cell can say of a match. Its status may also be `walkover`, `bye` or `in play`."""

    home_score: int | None = None
    away_score: int | None = None
    home_penalties: int | None = None
    away_penalties: int | None = None
    extra_time: bool | None = None
    status: str | None = None
    victor: str | None = None  # `home`, `away`, or words that name who won a shoot-out or award
    loser: str | None = None


_STATUS_WORDS = {
    "played": "played, finished, final, ft, full time, complete, completed, ended, "
    "result, pen, pens, ap, after penalties, finished after penalty, beendet, finalizado, terminé",
    "extra time": "aet, after extra time, finished after extra time",
    "awarded": "awarded, awd, award, technical loss, wertung",
    "walkover": "walkover, w/o, forfeit, forfeited, forfait, walkower, kampflos",
    "home walkover": "w-l, h-w, home walkover, home w/o",
    "away walkover": "l-w, a-w, away walkover, away w/o",
    "double-forfeit": "double-forfeit, double walkover, double default, l-l",
    "scheduled": "scheduled, fixture, upcoming, not started, not played, unplayed, "
    "ns, timed, tbd, tba, tbc, time to be defined, pending, incomplete, v, vs, x, geplant",
    "bye": "bye, spielfrei, descansa",
    "in play": "in play, in progress, live, paused, half time, ht, 1h, 2h, bt, "
    "first half, second half",
    "postponed": "postponed, postp, pst, ppd, p, p-p, suspended, susp, interrupted, "
    "int, delayed, verlegt, verschoben, aplazado, suspendido, reporté, rinviata, adiado, "
    "uitgesteld, afgelast, przełożony",
    "void": "void, voided, expunged, v-v, annulled, abandoned, aband, abd, abn, a-a, cancelled, "
    "canceled, canc, c-c, abgesagt, abgebrochen, annulliert, cancelado, anulado, annulé, "
    "annullata, gestaakt, odwołany",
}
_QUALIFIED = {
    "extra time": ScoreCell(status="played", extra_time=True),
    **{f"{side} walkover": ScoreCell(status="walkover", victor=side) for side in ("home", "away")},
}
_STATUSES = {
    header_key(word): _QUALIFIED.get(status, ScoreCell(status=status))
    for status, words in _STATUS_WORDS.items()
    for word in words.split(", ")
}
_SIGNS = {"+:-": "wl", "-:+": "lw", "+-": "wl", "-+": "lw"}


def _status(text: str) -> ScoreCell | None:
    if text and not text.strip("-\u2013:?_ "):
        return ScoreCell(status="scheduled")
    key = _SIGNS.get(text.replace(" ", "")) or header_key(text)
    return _STATUSES.get(re.sub("^(match|game|status)", "", key))


def parse_status(text: str) -> ScoreCell:
    """What any usual word for the state of a match says."""
    if (said := _status(text)) and header_key(text) != "p":  # played, or postponed?
        return said
    if re.search(OVERTIME, f" {text}", re.IGNORECASE):
        return _QUALIFIED["extra time"]
    raise ValueError("is not a status. Use one of played, awarded, scheduled, postponed, void.")


def parse_score(text: str) -> ScoreCell:
    """A score with its remarks, or a word such as `postponed` in its place."""
    if said := _status(text):
        return said
    if _DATE_OR_TIME.fullmatch(text):
        raise ValueError(TURNED_INTO_DATE)
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    bare = REMARK.sub("", text)
    bracket = _BRACKET.search(bare)
    bare = _BRACKET.sub("", bare)
    goals = GOALS.search(bare)
    rest = GOALS.sub("", bare, count=1).strip(" ,;()[]")
    score = _status(rest) if any(map(str.isalpha, rest)) else None if rest else ScoreCell()
    if not goals or not score or rest in ("P", "p"):
        raise ValueError('is not a score. Write it like "2-1", "2-1 aet" or "1-1 (4-3 pens)".')
    result, kicks = _pair(*goals.group("home", "away")), goals.group("home_pens", "away_pens")
    for remark in REMARK.finditer(text):
        if remark["aet"]:
            score = score._replace(extra_time=True)
        elif remark["awarded"]:
            score = score._replace(status=parse_status(remark["awarded"]).status)
        else:
            kicks = remark.group("home", "away")
    shootout = _pair(*kicks)
    if kicks[0] and kicks[0] == kicks[1] and len({*result}) > 1 and text.startswith(kicks[0]):
        result, shootout = shootout, result  # "1-1 pens 4-3"
    # A bracket within the score is the half-time score. A higher one after a draw is a shoot-out.
    if bracket and any(int(bracket[n]) > int(goals[s]) for n, s in ((1, "home"), (2, "away"))):
        if len({*result}) > 1 or kicks[0]:
            raise ValueError(
                'has a bracket that is no half-time score. Write "(4-3 pens)" or none.'
            )
        shootout = _pair(*bracket.groups())
    return ScoreCell(*result, *shootout, score.extra_time, score.status, score.victor)


def _pair(home: str | None, away: str | None) -> tuple[int | None, int | None]:
    return int(home) if home else None, int(away) if away else None


_CLAUSE_END = r"[;,(:]| - | (?:due|after|at|in|because|by|owing) "
_BOTH_LOSE = (
    r"double (forfeit|walk|default)|(loss|defeat) (for|to) both|both \w* ?(forfeit|lose|lost)"
)
_WALKOVER = r"^(?!.*replay).*(walk[- ]?o[vw]er|forfeit|forfait|kampflos|\bw/o\W*$)"
_AWARD = (
    r"(^|[;,.(] ?)(match|game|tie|win|result|points)? ?(was )?awarded|\bawd\b|a tavolino"
    r"|awarded (a |the )?(\d+-\d|match|game|tie|win|points)"
)
_SHOOTOUT = (
    rf"\b(on|after|in|by) pen(s|alties|alty kicks)?\b|shoot-?out|\d{DASH}\d+\)? ?{_PENS}(?!\w)"
    r"|\bpen(s|alties)(:|\W+\d)|\bi\. ?e\.(?! \w)|elfmeterschie|(en|por|nos) (los )?p[eê]nal"
    r"|tirs au but|t\.a\.b|ai rigori|karnych"
)
_EXTRA_TIME = r"^(?!.*\b(no|not|without)\b).*(extra[- ]time|\ba\.?e\.?t\b|n\. ?v\.|verlängerung)"
_WON = (
    r"won|wins?|beat|defeated|advanced?s?|through|qualif\w+|gewinnt|gewann|gan[aó]|gagne|vince"
    r"|progress(es|ed)?|(was )?awarded(?! to| for| \d)"
)
_CLAUSE = r"(?<![^;,(:])([^;,(:]+?)"  # tried only from its start, to keep the search linear
_VICTOR = re.compile(
    r"(?:awarded|walk-?over|w/o|won)(?: \d+-\d+)? (?:to|for|by(?! walk| forf| pen)) ([^;,(]+)"
    rf"|{_CLAUSE} (?:{_WON})\b(?! by(?! walk| forf| pen))"
    r"|winner:? ([^;,(]+)|^([^\d;,(:]+?) \(?\d+-\d+"
)
_NO_NAME = (
    rf"match|game|{_PENS}|a\.?e\.?t|after|extra time|(penalty )?shoot-?out|awarded|walk-?over"
    r"|i\. ?e\.|t\.a\.b"
)
_LOSER = re.compile(
    r"(?:forfeit(?:ed)?|conceded) by ([^;,(]+)"
    rf"|{_CLAUSE} (?:lost|loses?|forfeit(?:ed|s)|(?<!shoot )out|eliminated)\b"
)


def parse_note(text: str) -> ScoreCell:
    """What free text says of the status, extra time and a shoot-out. It may say nothing."""
    text = text.lower()
    lead = _status(re.split(_CLAUSE_END, text)[0])
    status = lead and lead.status
    if status not in ("postponed", "void") or re.search(r"\bstands?\b|\breplayed\b.*\d", text):
        status = None
    kinds = {"double-forfeit": _BOTH_LOSE, "walkover": _WALKOVER, "awarded": _AWARD}
    award = next((kind for kind, words in kinds.items() if re.search(words, text)), None)
    said = ScoreCell(extra_time=bool(re.search(_EXTRA_TIME, text)) or None, status=award or status)
    if not award and not re.search(_SHOOTOUT, text):
        return said
    for field, pattern in (("loser", _LOSER), ("victor", _VICTOR)):
        found = pattern.search(text)
        name = found and found[found.lastindex or 0].strip(" .")
        if name and not re.fullmatch(_NO_NAME, name):
            return said._replace(**{field: name})  # type: ignore[arg-type]
    if award:
        return said
    # A bare score has the home side first. Beside a team's name, it has the winner first.
    rest = re.sub(rf"\b({_NO_NAME})(?!\w)|[\W\d]", "", text)
    if not rest and (kicks := re.findall(rf"(\d+){DASH}(\d+)", text)):
        home, away = _pair(*kicks[-1])
        return said._replace(home_penalties=home, away_penalties=away)
    return said._replace(victor=text) if rest and re.search(rf"\d|:|\b({_WON})\b", text) else said
