"""Results grids: home teams down the side, away teams across the top, and no dates."""

import re
from collections.abc import Sequence

import polars as pl

from formbook.data.readers.cells import BLANKS, tidy
from formbook.data.readers.matches.notation import DASH
from formbook.data.readers.sheet import Header, Sheet, header_key
from formbook.errors import FormbookError, log

_MOST_TEAMS = 100
_SCORE = re.compile(rf"(?<![\d:/-])(\d\d?){DASH}(\d\d?)(?![\d:-])")
_NEXT_SCORE = re.compile(rf"(?<=[\d)])(?: ?[/;,|&] ?| )(?=\d+{DASH}\d)(?![^(]*\))")
_EMPTY = {*BLANKS, "x", "a", "*", "."}  # Wikipedia's "a" links to an article on the match


def grid_matches(sheet: Sheet) -> Sheet | None:
    """The sheet as a list of matches, if it is a grid."""
    if not 3 <= len(sheet.lines) <= _MOST_TEAMS:
        return None
    rows = [[tidy(cell or "") for cell in row] for row in sheet.cells.iter_rows()]
    lead = int(all(re.fullmatch(r"\d+\.?", row[0]) for row in rows[:3]))  # places before the names
    titles = sheet.header.titles[lead + 1 :]
    rows = [row[lead:] for row in rows]
    while rows and not any(rows[-1][1:]) and not _is_named(rows[-1][0], titles):
        rows.pop()
    teams, size = [row[0] for row in rows], len(rows)
    filled = [cell for row in rows for cell in row[1 : size + 1] if cell.lower() not in _EMPTY]
    scores = sum(bool(_SCORE.match(cell)) for cell in filled)
    named = [_team(title, teams) for title in titles[:size]]
    by_name = {*named} == {*teams}
    if not 3 <= size == len({*teams} - {""}) <= len(titles) or any(map(_SCORE.match, titles)):
        return None
    if not scores or (scores <= len(filled) / 2 and not by_name):
        return None
    clear = not any(_SCORE.match(row[i + 1]) for i, row in enumerate(rows))
    exact = [(i, teams.index(title)) for i, title in enumerate(titles[:size]) if title in teams]
    if re.match("away|gast", sheet.header.keys[lead]) or not (
        by_name or (clear and all(i == k for i, k in exact))
    ):
        raise FormbookError(
            f"{sheet.name}: this grid does not show who is at home to whom. "
            "Put the home teams down the side, and the same names across the top."
        )
    across = dict(zip(titles, named if by_name else teams, strict=False))
    cells = [
        (line, row[0], str(across[title]), "" if cell.lower() in _EMPTY else cell)
        for line, row in zip(sheet.lines, rows, strict=False)
        for k, (title, cell) in enumerate(zip(titles, row[1:], strict=False))
        if (k < size or (title in across and _SCORE.match(cell)))
        and (across[title] != row[0] or _SCORE.match(cell))
    ]
    return _listed(sheet.name, cells, teams)


def _listed(name: str, cells: list[tuple[int, str, str, str]], teams: list[str]) -> Sheet:
    scores = {(home, away): _SCORE.findall(cell) for _, home, away, cell in cells if cell}
    upper = {pair for pair in scores if teams.index(pair[0]) < teams.index(pair[1])}
    mirrored = len(upper) >= 3 and all(
        scores.get((away, home)) == [score[::-1] for score in found]
        for (home, away), found in scores.items()
    )
    if mirrored:
        cells = [cell for cell in cells if cell[1:3] in upper]
        message = "%s: the grid shows each match twice, so it counts once, on neutral ground."
        log.warning(message, name)
    rows = [(*cell[:3], score) for cell in cells for score in _NEXT_SCORE.split(cell[3])]
    # Empty cells are the matches to come only where each cell stands for one match.
    if len(rows) > len(cells) or len(upper) in (0, len(scores)):
        rows = [row for row in rows if row[3]]
    table = pl.DataFrame(rows, ["line", "home", "away", "score"], orient="row")
    table = table.with_columns(neutral=pl.lit("true" if mirrored else None, pl.String))
    lines = table.drop_in_place("line").cast(pl.Int32)
    return Sheet(name, Header(table.columns), table, lines)


def _is_named(team: str, titles: Sequence[str]) -> bool:
    return len(team) < 40 and any(_team(title, [team]) for title in titles if len(title) > 1)


def _team(title: str, teams: Sequence[str]) -> str | None:
    """The one team that a title names, begins or abbreviates."""
    key = header_key(title)[:60]
    spread = "".join(f"[^{letter}]*{letter}" for letter in key)
    for pattern in (f"{key}$", key, f"(?={key[:1]}){spread}", spread):
        fits = [team for team in teams if re.match(pattern, header_key(team))]
        if len(fits) == 1:
            return fits[0]
    return None
