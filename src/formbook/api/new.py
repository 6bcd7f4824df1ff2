"""The public function that starts a competition's file."""

from pathlib import Path

from formbook.api.signatures import takes
from formbook.forecasts.starter_file import StarterSpec, write_starter


@takes(StarterSpec)
def new(spec: StarterSpec) -> Path:
    """Write a tournament for some teams, as a TOML file to edit. No file is ever overwritten.

    Args:
        teams: Their names in group order, or a file with one a line.
        out: The file to write. By default, it is named after the title.
        title: The competition's name.
        pool: Whose ratings to use. By default, men-international if most are national teams.
        start: Its first day. By default, today.
        hosts: Teams that play at home throughout.
        groups: The number of groups. By default, they have about four teams. With 0, the teams are
            seeded into a knockout in the order given.
        advance: The teams that go through from each group.
        best: The best next-placed teams that go through too.
        meetings: Group matches between each pair.
        legs: Legs in each tie before the final.
        third_place: Play for third place.
        encoding: That of the file of teams, such as "cp1250".

    Returns:
        The file's path, which `forecast` takes.

    Example:
        >>> fb.new(["Japan", "Iran", "Iraq", "Qatar"], title="Spring Cup").name
        'spring-cup.toml'
    """
    return write_starter(spec)
