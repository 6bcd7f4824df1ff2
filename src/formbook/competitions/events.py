"""What a forecast gives chances of. Each event is a set of slots, and may have many winners."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from formbook.competitions.places import ordinal
from formbook.competitions.slots import THIRD_PLACE
from formbook.competitions.stages.knockout import Knockout
from formbook.competitions.stages.table import Table

if TYPE_CHECKING:
    from formbook.competitions.competition import Competition

Events = dict[str, tuple[int, ...]]

CHAMPION, ADVANCE = "champion", "advance_groups"


def place_event(position: int) -> str:
    return f"finish_{ordinal(position)}_group"


def events_of(competition: "Competition") -> Events:
    """Places in the opening groups, the stages reached, the title, and the other prizes."""
    events: dict[str, list[int]] = {}
    if groups := competition.groups:
        for position, slot in zip(groups.positions.tolist(), groups.places, strict=True):
            events.setdefault(place_event(position + 1), []).append(slot)
    reached = _reached(competition.road)
    # In a list of stages, a round that the best teams skip is reached only by those who play it.
    for stage in competition.road:
        own = list(stage.entering) if competition.spec.stages else reached[stage.key]
        events[f"reach_{stage.key}"] = own
    if groups and reached:
        events[ADVANCE] = next(iter(reached.values()))
    if competition.champion is not None:
        events[CHAMPION] = [competition.champion]
    for stage in competition.knockouts:
        if stage.placing and not stage.rules.if_level:
            name = stage.key if stage.key == THIRD_PLACE else f"win_{stage.key}"
            events[name] = [pairing.winner for pairing in stage.pairings]
    return {name: tuple(slots) for name, slots in events.items()} | competition.prizes


def zones_of(prizes: Events, standing: Sequence[int]) -> dict[str, tuple[int, int]]:
    """The prizes that are a run of places in the final table, with the first and last of each."""
    position: Mapping[int, int] = {slot: k for k, slot in enumerate(standing, 1)}
    runs = {name: sorted(position.get(slot, 0) for slot in slots) for name, slots in prizes.items()}
    return {
        name: (run[0], run[-1])
        for name, run in runs.items()
        if run and run[0] and run[-1] - run[0] == len(run) - 1
    }


def _reached(road: Sequence[Table | Knockout]) -> dict[str, list[int]]:
    """A team with a bye has reached the rounds that it skips on the way to its first."""
    reached = {stage.key: list(stage.entering) for stage in road}
    made_in: dict[int, Knockout] = {}
    feeders: dict[str, set[Knockout]] = {}  # the rounds that lead to each
    for stage in road:
        if not isinstance(stage, Knockout):
            continue
        direct = {made_in[slot] for slot in stage.entering if slot in made_in}
        feeders[stage.key] = direct.union(*(feeders[each.key] for each in direct))
        for slot in stage.entering:
            own = made_in.get(slot)
            # Only a chain of rounds can be skipped. Beside another bracket, a team is in its own.
            for each in feeders[stage.key]:
                if not own or own in feeders[each.key]:
                    reached[each.key].append(slot)
        made_in |= {s: stage for tie in stage.pairings for s in (tie.winner, tie.loser)}
    return reached
