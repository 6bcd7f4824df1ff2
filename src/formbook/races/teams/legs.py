"""A team event as one start list for each leg."""

import polars as pl

from formbook.data.sports import Sport


def complete_teams(members: pl.DataFrame, sport: Sport) -> pl.DataFrame:
    """The rows of the teams that have all their members. Providers' histories hold short ones."""
    size, listed = pl.len().over("team"), sport.discipline(members["discipline"][0]).legs
    return members.filter(size == (len(listed) or size.max()))


def legs_of(members: pl.DataFrame, sport: Sport) -> list[pl.DataFrame]:
    """Each leg's rows, by team, with the `discipline` that it is raced in and the team `event`.

    In a mixed event the legs follow the sport's order of the sexes, so that women are compared
    with women and men with men.
    """
    event = sport.discipline(name := members["discipline"][0])
    rows = members.with_columns(turn=pl.int_range(pl.len()).over("team", order_by="leg"))
    if members["category"][0] == "Mixed":
        turns = sorted(range(len(event.sexes)), key=event.sexes.__getitem__)
        by_sex = pl.int_range(pl.len()).over("team", order_by=["sex", "turn"])
        rows = rows.with_columns(turn=by_sex.replace(dict(enumerate(turns))))
    rows = rows.with_columns(event=pl.lit(name), bib=None, gap=None, start_place=None)
    legs = rows.sort("turn", "team").partition_by("turn", include_key=False)
    return [
        leg.with_columns(discipline=pl.lit(raced))
        for leg, raced in zip(legs, event.legs or [name] * len(legs), strict=True)
    ]
