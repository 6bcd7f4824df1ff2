"""The rankings of a competition of races, from its results or from the user's current standings."""

from collections.abc import Sequence

import polars as pl

from formbook.competitions.competition import Competition
from formbook.competitions.format import RankingSection
from formbook.competitions.race_format import RaceSection
from formbook.competitions.stages.race import is_among
from formbook.data.matches import place
from formbook.data.race_history import check_entries
from formbook.data.sports import Sport
from formbook.errors import FormbookError, did_you_mean, some_of
from formbook.forecasts.race_stages import RaceStage
from formbook.pools.race_checks import check_starters
from formbook.pools.race_history import RaceHistory
from formbook.pools.race_season import SOURCE
from formbook.pools.start_lists import link_entries
from formbook.races.entrants import titled
from formbook.races.stages import Ranking

_LONG_ENOUGH, _CLOSE = 10, 0.75  # shorter standings must reach below this share of the top total
_CONTENDING = 0.25  # as a share of the top total


def points_of(race: RaceSection, competition: Competition, sport: Sport) -> tuple[int, ...]:
    """A race's points by place, if it is of athletes and some ranking adds them up."""
    discipline = sport.discipline(race.event)
    scored = any(
        r.by == "points" and is_among(race, r.of or "*") for r in competition.race_rankings
    )
    if discipline.legs or not scored:
        return ()
    if race.scale and race.scale not in sport.scales:
        mend = did_you_mean(race.scale, sport.scales) or " Give the race its own points."
        raise FormbookError(f'{competition.file}: there is no scale "{race.scale}".{mend}')
    if points := sport.scales.get(race.scale or "") or race.points or discipline.points:
        return tuple(points)
    if sport.points:
        return sport.points
    raise FormbookError(f"{competition.file}: give the points by place, as in points = [10, 6, 4].")


def link_standings(given: pl.DataFrame, history: RaceHistory, notes: list[str]) -> pl.DataFrame:
    """Standings under the pool's names. A misspelt name would part a contender from the points."""
    check_starters(given, history.name)
    rows = link_entries(given, history.directory)
    near, points = history.unknown(rows), pl.col("points")
    rows = rows.with_columns(pl.col("sex").forward_fill().backward_fill()).with_columns(
        contending=points >= _CONTENDING * points.max().over("title", "sex")
    )
    for row in rows.filter("contending").iter_rows(named=True):
        if (like := near.get(row["spelled"])) and like not in rows["athlete"]:
            raise FormbookError(
                f'{place(row)}: "{row["spelled"]}" has no results. Did you mean "{like}"? Correct '
                "the name, or give a race of this athlete with --results."
            )
    notes += history.strangers(rows)
    return rows


class _Table:
    """One ranking's races."""

    def __init__(self, rules: RankingSection, stages: list[RaceStage]) -> None:
        self.rules, self.title = rules, rules.name
        own = [stage for stage in stages if is_among(stage.event, rules.of or "*")]
        self.stages = [stage for stage in own if stage.event.points or rules.by != "points"]
        self.lacking = [stage for stage in self.stages if stage.left_out and rules.by == "points"]
        self.carried: pl.DataFrame | None = None

    def ranking(self) -> Ranking | None:
        whole = self.carried is None
        races = [s.race for s in self.stages if s.race and (whole or s.entrants)]
        if whole and (self.lacking or not races):
            return None
        return Ranking(self.rules, races, self.carried)

    def is_stray(self, short: list["_Table"]) -> bool:
        """Whether it is a part of one of those, and is whole only thanks to the shipped results."""
        held = (stage.result for stage in self.stages if stage.result is not None)
        shipped = self.carried is None and all(SOURCE in race["source"] for race in held)
        return shipped and any(set(self.stages) < set(table.stages) for table in short)

    def carry(self, rows: pl.DataFrame) -> str:
        """Take standings in place of the past races. Returns what that assumes."""
        source, past = rows["source"][0], [stage for stage in self.stages if not stage.entrants]
        if self.rules.count:
            raise FormbookError(
                f'{source}: "{self.title}" drops results, which a total does not show. '
                "Give the races' results."
            )
        check_entries(rows.with_columns(discipline=pl.lit(""), team=None), Sport())
        most = sum(max(stage.event.points) + stage.event.bonus for stage in past)
        for row in rows.filter(pl.col("points") > most).iter_rows(named=True):
            raise FormbookError(
                f"{place(row)}: {row['points']} points are more than the {len(past)} past races of "
                f'"{self.title}" can give. Give the standings of this season and day.'
            )
        totals = rows["points"].to_numpy()
        if len(totals) < _LONG_ENOUGH and totals.min() > _CLOSE * totals.max():
            raise FormbookError(
                f'{source}: "{self.title}" stops among the leaders, so a rival may be missing. '
                f"Give at least the first {_LONG_ENOUGH}."
            )
        # Whoever is not listed keeps the points that the known results show, up to the last total.
        held = [stage.race for stage in past if stage.race]
        self.carried = rows.select("athlete", "nation", "points", listed=True)
        if held:
            known = Ranking(self.rules, held)
            points = known.so_far().clip(max=totals.min())
            others = known.entrants.select("athlete", "nation", points=points.astype("int64"))
            others = others.join(rows, "athlete", "anti").with_columns(listed=False)
            self.carried = pl.concat([self.carried, others])
        return (
            f'Assumed: {source} gives "{self.title}" after its first {len(past)} races, and '
            f"athletes beyond its {rows.height} have only the points of the known results."
        )


def rankings(
    competition: Competition,
    stages: list[RaceStage],
    standings: Sequence[pl.DataFrame],
    notes: list[str],
    left_out: dict[str, str],
) -> list[Ranking]:
    """Points are never added up without the standings, or the results of all the past races."""
    tables = [_Table(rules, stages) for rules in competition.race_rankings]
    scored = [table for table in tables if table.rules.by == "points" and table.stages]
    if standings and not scored:
        notes.append(_seed_fields(pl.concat(standings), stages))
    for rows in standings if scored else ():
        for part in rows.partition_by("title", "sex"):
            notes.append(_meant(part, scored).carry(part))
    found = {table: table.ranking() for table in tables}
    short = [table for table in scored if not found[table]]
    begun = [table for table in scored if not all(stage.entrants for stage in table.stages)]
    if short and all(table in short or table.is_stray(short) for table in begun):
        events = (stage.event for table in short for stage in table.lacking)
        races = list(dict.fromkeys(f"{event.title} on {event.date}" for event in events))
        raise FormbookError(
            f'"{competition.spec.title}" needs the results of {some_of(races)}. Give --results '
            "those races, or a file of the current standings: a pasted table, or the columns "
            "athlete and points. Or use an earlier --as-of, or drop any race that was cancelled."
        )
    for table in short:
        left_out[table.title] = f"no standings, and no result of {len(table.lacking)} of its races"
    for ranking in filter(None, map(found.get, scored)):
        for race in ranking.races:
            race.standings = race.standings or ranking
    return list(filter(None, found.values()))


def _seed_fields(rows: pl.DataFrame, stages: list[RaceStage]) -> str:
    """Standings from outside the competition, where its fields go by them."""
    source = rows["source"][0]
    if not (seeded := [stage for stage in stages if stage.is_seeded]):
        raise FormbookError(
            f"{source}: these are standings, and nothing here goes by points. Results need a date."
        )
    check_entries(rows.with_columns(discipline=pl.lit(""), team=None), Sport())
    carried = rows.select("athlete", "nation", "points", listed=True)
    table = Ranking(RankingSection(name="Standings", by="points"), [], carried)
    for race in filter(None, (stage.race for stage in seeded)):
        race.standings = table
    return f"Fields go by the standings in {source}. Beyond them, the best rated come next."


def _meant(rows: pl.DataFrame, tables: list[_Table]) -> _Table:
    """The ranking that the rows name, or else the first that is for their sex."""
    sex, title = rows.select("sex", "title").row(0)
    own = [t for t in tables if not sex or t.stages[0].event.sex in (sex, "Mixed")] or tables
    table = titled(title, own, f"{rows['source'][0]}: ", "rankings") if title else own[0]
    if table.carried is not None:
        raise FormbookError(
            f'{rows["source"][0]}: "{table.title}" has its standings already. '
            "Name each table's ranking in a title column."
        )
    return table
