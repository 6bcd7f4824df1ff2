"""The published table that places the best thirds in the bracket, by their groups."""

import re
from collections.abc import Mapping
from itertools import combinations
from math import comb

from formbook.competitions.format import Best, Flaw

MAX_TABLE_GROUPS = 16


def allocation(
    groups: list[str], best: Best, open_to: Mapping[int, str]
) -> dict[frozenset[int], list[int]]:
    """For each set of groups that can qualify, the group that fills each of the best slots.

    `open_to` has the groups that each column's slot names: "CDE" for "3CDE".
    """
    if not best.table and not best.against:
        return {}
    if len(groups) > MAX_TABLE_GROUPS:
        raise Flaw("best.table", f'it serves {MAX_TABLE_GROUPS} groups at most. Use "T1", "T2".')
    if not len(open_to) == len(best.against) == best.count:
        raise Flaw("best.against", f'list the {best.count} slots that face one such as "3CDE".')
    table = {}
    for qualified, row in best.table.items():
        place, order = f"best.table.{qualified}", re.findall(r"[^\W\d]", row)
        if sorted(order) != sorted(set(qualified) & set(groups)) or len(order) != best.count:
            raise Flaw(place, f'"{row}" must name {best.count} groups, those of its key.')
        for column, group in enumerate(order):
            if group not in open_to[column]:
                slot = f"{best.place}{open_to[column]}"
                raise Flaw(place, f'group {group} cannot fill "{slot}". Mend the row or slot.')
        indices = [groups.index(group) for group in order]
        table[frozenset(indices)] = indices
    if len(table) < comb(len(groups), best.count):
        sets = combinations(range(len(groups)), best.count)
        missing = next(found for found in sets if frozenset(found) not in table)
        raise Flaw("best.table", f"add the row for {''.join(groups[g] for g in missing)}.")
    return table
