"""Each nation's page in a competition of races."""

from collections.abc import Sequence

from formbook.data.nations import nation_name
from formbook.site.figures import Json, a_chance, percent
from formbook.site.names import flag_of
from formbook.site.pages.layout import Entry, Index, Page, Section, Tiles
from formbook.site.pages.races import parts
from formbook.site.pages.races.programme import Programme
from formbook.site.tables import Column, Table

_BEST = 15
_EVENT = parts.EVENT._replace(style="prose")


def pages(programme: Programme) -> list[Page]:
    medals = {row["nation"]: row for row in programme.forecast["medal_table"]}
    return [_page(programme, code, medals.get(code)) for code in programme.nations]


def _page(programme: Programme, code: str, medals: Json | None) -> Page:
    name, flag, links = nation_name(code), flag_of(code), programme.links
    entries = programme.nations[code]
    podiums = [row for row in entries[::-1] if row["held"] and row["p_podium"]]
    coming = [row for row in entries if not row["held"]]
    if not programme.has_medals:  # a season repeats its races, so each athlete has only the next
        coming = [*{row["who"]: row for row in coming[::-1]}.values()]
    best = sorted(coming, key=lambda row: (-row["p_podium"], -(row.get("p_top30") or 0)))[:_BEST]
    squad = sorted(who for who, athlete in programme.athletes.items() if athlete.nation == code)

    said = [_medals(name, medals, podiums, bool(programme.coming))] if medals else []
    sections = []
    chances = [c for c in parts.chances(programme, best) if c.key in ("p_win", "p_podium")]
    for title in programme.chief_titles:
        rows = [row for row in programme.titles[title] if row["nation"] == code][:_BEST]
        columns = [parts.ATHLETE, Column("position", "Now"), *parts.STANDINGS[:3]]
        table = Table(
            programme.title_slugs[title],
            title,
            columns,
            rows,
            "",
            links,
            parts.decided(rows),
            csv=False,
        )
        sections.append(Section(title, [table]))
        said += [_hope(name, row) for row in rows[:1]]
    for row in best[: not sections]:
        said.append(
            f"Their best chance of a {programme.podium} is {percent(row['p_podium'])}, for "
            f"{row['who'] if 'athlete' in row else 'their team'} in the {row['label']}."
        )
    won = Table(
        "won", "Podiums", [parts.ENTRANT, _EVENT, parts.PLACE], podiums, "", links, csv=False
    )
    columns = [parts.ENTRANT, _EVENT, *parts.when(programme), *chances]
    hopes = Table("hopes", "Best chances", columns, best, parts.MAY_NOT_START, links, csv=False)
    sections += [
        Section(f"{programme.podium.title()}s won", [won]),
        Section("Best chances" if programme.has_medals else "Their next races", [hopes]),
        Section("Athletes", [Index([Entry(who, "", path=links[who]) for who in squad])]),
    ]
    return Page(
        programme.nation_pages[name],
        name,
        " ".join(said),
        sections,
        flag=flag,
        picture=_tiles(programme, code, medals) if coming else None,
        entries=[Entry(name, "Nation", flag=flag, also=code)],
    )


def _medals(name: str, medals: Json, podiums: Sequence[Json], more: bool) -> str:
    won = parts.medals_won([row["place"] for row in podiums])
    if not more:
        return f"{name} won {won or 'no medal'}."
    opening = f"{name} have won {won}, and" if won else name
    if medals["total"] < 0.5 and "p_medal" in medals:
        return f"{name} have {a_chance(medals['p_medal'])} of a medal."
    total, gold = medals["total"], medals["gold"]
    said = f"{opening} can expect {total:.1f} medals in all, {gold:.1f} of them gold."
    if medals.get("total_low") != medals.get("total_high"):
        said += f" Nine times in ten they end with {medals['total_low']} to {medals['total_high']}."
    return said


def _hope(name: str, row: Json) -> str:
    title = parts.the(row["title"])
    if row["needs"] == 0:
        return f"{row['who']} has won {title}."
    if not row["can_win"]:
        return f"Nobody from {name} can win {title}."
    return f"{row['who']} is their best hope in {title}, on {percent(row['p_champion'])}."


def _tiles(programme: Programme, code: str, medals: Json | None) -> Tiles:
    figures = parts.expected(programme, programme.nations[code])
    if medals and "p_first" in medals:
        figures.append(("Top the table", percent(medals["p_first"])))
    return Tiles(figures)
