"""Parsers of the cells of race files. Each gives a value, or a ValueError with the mend."""

import re

from formbook.data.readers.cells import Number

MAX_FIELD = 2_000

_STATUSES = {
    "finished": r"finish(ed|er)?|fin|ok|ranked|classified|q|qualified|running|completed?",
    "lapped": r"lap(ped)?|lpd|[-+]? ?\d+ ?(laps?|l|runden?|tours?)|otl?|ovt|over ?time|max ?time"
    r"|time limit|tle|hd|hors d[ée]lais?|überrundet",
    "eliminated": r"dnp?q\d?|nq|f|did not (pre)?qualify|not qualified|elim(inated)?|el|mc|mdf"
    r"|(missed )?cut",
    "dnf": r"dnf ?\d?|dns ?2|did ?not ?finish.*|r|ret(ired|'?d)?|rtd|ab[dn]?|wd|withdr[ae]wn?"
    r"|abandon(ed|o|né)?|aufg(egeben|abe)?|rit(irato)?|retirado|opgave|utg(ått)?|brutt|udg(ået)?"
    r"|kesk(eytti)?|pu|pulled up|ur|unseated|fell|nm|nh|out|injur(y|ed)|accident|collision.*"
    r"|crash(ed)?|spun off|damage|engine|gearbox|transmission|clutch|hydraulics|electrical|brakes"
    r"|suspension|power unit|puncture|overheating|mechanical",
    "dsq": r"(dsq|dq|dqb) ?\d?|d|e|dis[qk].*|ex(cl(uded)?)?|squal.*|desc(alificado)?|dne|ocs"
    r"|bfd|ufd"
    r"|m\.?p|mis-?punch(ed)?|missing ?punch|pm|fehlst(empel)?|felst(ämplad)?|ej godkänd|hyl(ätty)?",
    "dns": r"dns ?1?|nps?|ns|w|dnc|did ?not ?start.*|not permitted to start.*|scr(atched)?"
    r"|abs(ent)?"
    r"|non[ -]?(starter|partant)|n(icht|\.) ?(gestartet|ang(etreten)?)|ej start|ikke startet",
    "unranked": r"unranked|n|n[./]?c|not (ranked|classified)|unclassified|unplaced|non class[ée]"
    r"|hc|hors concours|a\.?k|ooc|not ?competing|non[ -]?comp.*|guest|nkl|\\N",
}
_SEXES = {
    "M": r"m|male|m[ae]n('?s)?|h|herren|männlich|männer|hommes?|hombres?|masculino?|uomini|menn",
    "W": r"w|l|f|d|k|female|wom[ae]n('?s)?|ladies'?|damen|weiblich|frauen|femmes?|dames|mujer(es)?"
    r"|f[eé]m[ei]nin[oe]?|donne|v|kvinner",
    "Mixed": r"x|mix(ed)?",
}
_PLACE = re.compile(
    r"(?:[=TP#]-? ?)?(\d{1,5})(?:[.,]0*|st|nd|rd|th|e|er|re|ère|ème|\.?[ºª°])?"
    r" ?(?:=|T|\*|\(tie\))?",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"\+? ?(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d+)?)")
_UNITS = re.compile(r"\+? ?(?:(\d+) ?h ?)?(\d+) ?(?:min|m|') ?(\d+(?:[.,]\d+)?)")
_SPREADSHEET_DAY = re.compile(r"^(?:1899-12-3[01]|1900-01-01|1970-01-01)[ T]")

bib = Number("is not a start number. Write a whole number, or leave it empty.", 0, 1e6, whole=True)
leg = Number("is not a leg. Write a whole number from 1.", 0, 99, whole=True)


def status(text: str) -> str:
    for name, pattern in _STATUSES.items():
        if re.fullmatch(pattern, text.rstrip("."), re.IGNORECASE):
            return name
    raise ValueError("is not a status. Write DNF, DNS, DSQ, DNQ or LAP, or leave it empty.")


def place(text: str) -> int | None:
    """`3`, `3.`, `=3` or `3rd`. A status in its stead is no place."""
    if (found := _PLACE.fullmatch(text)) and int(found[1]):
        return int(found[1])
    try:
        status(text)
    except ValueError:
        raise ValueError("is not a place. Write a whole number from 1, or DNF.") from None
    return None


def sex(text: str) -> str:
    for name, pattern in _SEXES.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return name
    raise ValueError("is not a sex. Write M, W or Mixed.")


def sex_in(title: str) -> str | None:
    """The sex that a race's title names."""
    words = "mixed|(?:wo)?men|ladies|herren|damen|männer|frauen|hommes|femmes"
    found = re.search(rf"\b(?:{words})(?=s?\b)", title, re.IGNORECASE)
    return sex(found[0]) if found else None


def seconds(text: str) -> float:
    """`1:02:03.4`, `1h 02m 03s`, `+12.5` or `47,66`."""
    text = _SPREADSHEET_DAY.sub("", text).rstrip("s\"'* ")
    if units := _UNITS.fullmatch(text):
        text = f"{units[1] or 0}:{units[2]}:{units[3]}"
    if not (found := _CLOCK.fullmatch(text)):
        raise ValueError("is not a time. Write it like 1:23.45, or leave it empty.")
    hours, minutes, rest = (float(part.replace(",", ".")) for part in found.groups("0"))
    return round(3600 * hours + 60 * minutes + rest, 4)


def finish_time(text: str) -> float | None:
    """None for a gap to the winner, and for a word such as `DNF` or `Lapped`."""
    worded = (
        text[0].isalpha()
        or not text.strip("-:.")
        or re.fullmatch(_STATUSES["lapped"], text, re.IGNORECASE)
    )
    return None if text.startswith("+") or worded else seconds(text)


def time_behind(text: str) -> float | None:
    return seconds(text) if text.startswith("+") else None


def metres(text: str) -> float:
    """The number in `1278 m.` or `Large Hill HS142`. In `1,634` the mark is of thousands."""
    whole = re.sub(r"(?<![\d.,])([1-9])[.,' ](\d{3})(?![\deE])", r"\1\2", text)
    found = re.search(r"\d+(\.\d+)?([eE]\+?0?\d)?", whole.replace(",", "."))
    if not found or text.startswith("#"):
        raise ValueError("is not a number of metres.")
    return float(found[0])


def label(text: str) -> str:
    """An id or a counter, which a spreadsheet may have turned into `12.0`."""
    return text.removesuffix(".0")
