import pytest

from formbook.data.readers.matches.results import read_matches


@pytest.fixture
def save(tmp_path):
    """Write lines to a file, and give its path."""

    def save(*lines, name="today.csv", encoding="utf-8", newline="\n"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes("".join(line + newline for line in lines).encode(encoding))
        return path

    return save


@pytest.fixture
def read(save):
    """Read lines as one match file."""
    return lambda *lines, **options: read_matches(save(*lines), **options)[0]


@pytest.fixture
def results(read):
    """Read lines, and give each match as `home 2-1 away`."""

    def results(*lines, **options):
        rows = read(*lines, **options).select("home_team", "home_score", "away_score", "away_team")
        return [f"{h} v {a}" if x is None else f"{h} {x}-{y} {a}" for h, x, y, a in rows.rows()]

    return results
