"""Rows with a stand-in for a team, such as `Bye` or `Winner SF1`. They are not matches."""

import re

import polars as pl

from formbook.data.matches import teams_of
from formbook.data.readers.sheet import Sheet
from formbook.errors import log, some_of

_BYE = r"(?i)^\W*(bye|bye week|spielfrei|freilos|descansa|ripos[ao]|exempt|pauza)\W*$"
_FATE = (
    r"(winners?|losers?|runners?[- ]up|sieger|verlierer|ganador|perdedor|vainqueur|perdant"
    r"|vincente|perdente|vencedor|winnaar|zwycięzca)"
)
_PLACE = r"(\d\d?(st|nd|rd|th)|first|second|third|fourth)"
_TIE = (
    r"(group|grupp?[eo]|groupe|pool|match|game|tie|spiel|partido|round|path|final|play-?offs?"
    r"|(semi|quarter|halb|viertel|demi)[- ]?(final\w*)?|[qshv]f|eliminator|qualifier)"
)
_UNKNOWN = "(?i)^({})$".format(
    "|".join(
        [
            r"t\.?b\.?[acd]\.?( ?\d+)?|n\.n\.?|\?+|to be \w+|por definir|à déterminer",
            rf"{_FATE}(( of| del?| du)?( the)?:? ({_TIE}(\b|\d).*|\D{{0,3}}\d{{1,3}}|[a-l]"
            r"|.+( vs?\.? |/).+))",
            rf"(\w+ )?{_TIE} ?\w{{0,3}} ({_FATE}|{_PLACE}( place)?)( \w)?",
            rf"(best )?{_PLACE}([- ](placed?|seed|((in|of) )?{_TIE})\b.*| [a-l](/[a-l])*)",
            r"(seed|place|platz|qualifier|finalist) #?\d\d?|(highest|lowest)[- ]\w*( seed)?",
            r"\d\d?\. (platz|gruppe \w)|[wl][- ]?[qs]f ?\d",
        ]
    )
)
# School classes and pub teams have such names too, so these stand in only if they have no result.
_CODE = (
    r"([1-4][A-L](/?[A-L])*|[A-L][1-4]|(W|L|RU) ?\d{1,3}"
    rf"|(?i:{_FATE}|{_PLACE}|free|libre|rest|unknown))$"
)


def without_placeholders(sheet: Sheet, table: pl.DataFrame) -> pl.DataFrame:
    """The table less its byes, and its fixtures whose teams are not known yet."""
    if "bye" in table["status"]:  # in place of the score
        table = table.with_columns(
            pl.when(pl.col("status") == "bye")
            .then(pl.lit("Bye"))
            .otherwise("away_team")
            .alias("away_team")
        )
    names = sorted(teams_of(table) - {None})
    byes, unknown, codes = (
        [*filter(re.compile(pattern).match, names)] for pattern in (_BYE, _UNKNOWN, _CODE)
    )
    if not (byes or unknown or codes):
        return table
    scored = pl.col("home_score").is_not_null()
    results = table.filter(scored)
    if {*codes} & teams_of(results):
        codes = []
    message = "a result needs two teams by name. Replace the placeholder, or clear the score."
    sheet.note_where(table, scored & _names(unknown) & ~_names(byes), message)
    idle = _names(byes) | (~scored & _names(unknown + codes))
    lines = table.filter(idle)["line"]
    for line in lines:
        sheet.faults.pop(line, None)
    if len(lines):
        log.warning(
            "%s: left out %d row%s with a placeholder for a team: %s.",
            *(sheet.name, len(lines), "s" * (len(lines) > 1), some_of(byes + unknown + codes)),
        )
    return table.filter(~idle)


def _names(teams: list[str]) -> pl.Expr:
    return pl.any_horizontal(pl.col("home_team", "away_team").is_in(teams).fill_null(False))
