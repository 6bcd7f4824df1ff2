"""The README and docs/ are true: their examples run, their links lead somewhere, and nothing is
left out.

A page's blocks run in order in an empty folder. A block whose first line is `# NAME.EXT` is that
file, and `# NAME.EXT, continued` adds to it. What a `console` block shows must be printed.
"""

import functools
import http.server
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine
import typer

import formbook
from formbook.cli import application
from formbook.work.parallel import workers

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)
COMMAND = typer.main.get_command(application())
SIMS = 500
TODAY = {"matchday.md": datetime(2027, 1, 20, 12, tzinfo=UTC)}
BEFORE_THE_ASIAN_CUP = datetime(2027, 1, 2, 12, tzinfo=UTC)

# Commands that hold one of these are only parsed.
NETWORK = ["update --feeds", "update biathlon"]
SLOW = ["tune ", "--scheduler", "experiments/", "--model bayes", "publish ekstraklasa"]

SEASONS = ["1920", "2021", "2122", "2223", "2324", "2425"]
REAL = {  # the name in an example: the files that it stands for, and where they are in ../shared
    **{
        name: {name: f"international/{name}"}
        for name in ("results.csv", "shootouts.csv", "cities.csv", "team_match_stats.csv")
    },
    **{f"{d}.csv": {f"{d}.csv": f"leagues/football-data/2526/{d}.csv"} for d in ("E0", "E1", "D1")},
    **{
        f"{folder}/{d}.csv": {f"{s}/{d}.csv": f"leagues/football-data/{s}/{d}.csv" for s in seasons}
        for d in ("E0", "D1")
        for folder, seasons in (("*", SEASONS), ("2425", ["2425"]), ("2324", ["2324"]))
    },
    **{
        f"{n}-games.csv.gz": {f"{n}-games.csv.gz": f"other-sports/{n}-games.csv.gz"}
        for n in ("nba", "nhl")
    },
    "POL.csv": {"POL.csv": "leagues/football-data/POL.csv"},
    "fifa.csv": {"fifa.csv": "international/rankings/fifa_2020_2025.csv"},
    "squad-values.csv": {"squad-values.csv": "leagues/squad-values/premier-league-2020-2024.csv"},
    "races.csv.gz": {"races.csv.gz": "winter/nordic_combined/results.csv.gz"},
}


def blocks(text):
    for indent, language, body in FENCE.findall(text):
        yield language, re.sub(f"(?m)^{indent}", "", body)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def shell(line, capsys):
    """Runs one line as a shell would, as far as the examples need. Returns what it printed."""
    program, *words = shlex.split(line, comments=True)
    if program == "make":
        assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text(encoding="utf-8")
    elif program == "python":
        assert (ROOT / words[0]).is_file()
    elif program != "formbook":
        assert program in ("pip", "dask", "export", "source")
    elif any(mark in line for mark in NETWORK + SLOW):
        COMMAND.commands[words[0]].make_context(words[0], words[1:])
    else:
        globbed = [sorted(Path().glob(word)) if word[0] == "*" else [word] for word in words]
        status = COMMAND.main([str(w) for found in globbed for w in found], standalone_mode=False)
        assert not status, capsys.readouterr()
    return capsys.readouterr().out


def follow(text, capsys):
    names = {"fb": formbook}
    for language, body in blocks(text):
        if file := re.match(r"# ([\w-]+\.(?:toml|csv|py))(, continued)?\n", body):
            with Path(file[1]).open("a" if file[2] else "w", encoding="utf-8") as saved:
                saved.write(body)
        elif language == "python":
            exec(body, names)
        elif language == "console":
            for example in re.split(r"(?m)^\$ ", body.replace("\\\n", ""))[1:]:
                line, *shown = example.splitlines()
                try:
                    printed = shell(line, capsys)
                    assert [part for part in shown if part not in printed] == [], printed
                except Exception as error:
                    error.add_note(f"in the example: {line}")
                    raise
        else:
            assert language == "text", f"Name this file in a first line, `# NAME.EXT`:\n{body}"


@pytest.fixture
def provider(serve, tmp_path, monkeypatch):
    """An empty working folder, and a loopback server that `update` downloads its files from."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    server = serve(files)
    for name in ("BASE", "API_FOOTBALL", "OPEN_METEO"):
        monkeypatch.setenv(f"FORMBOOK_{name}_URL", server.url)
    return tmp_path / "served"


@pytest.fixture
def quick(monkeypatch):
    """Few simulations, and no other process, which would also see the true date."""

    def capped(function, *arguments, **options):
        return function(*arguments, **options | {"sims": min(options.get("sims") or SIMS, SIMS)})

    for name in ("audit", "forecast", "lineup", "movers", "publish", "race", "trend"):
        monkeypatch.setitem(
            vars(formbook), name, functools.partial(capped, getattr(formbook, name))
        )
    with workers(None, threads=1):
        yield


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, provider, quick, capsys, request):
    text = page.read_text(encoding="utf-8")
    assert not re.search(r"(?m)^ {4,}formbook ", prose(page)), "Put commands in a console block."
    examples = "".join(body for _, body in blocks(text))
    wanted = {}
    for name in re.findall(r"[\w*/.-]+", examples):
        wanted |= REAL.get(name, {})
    if re.search(r"(?m)^\$ formbook update *(#|$)", examples):
        wanted |= {provider / n: f"international/{n}" for n in ("results.csv", "shootouts.csv")}
    for name, source in wanted.items():
        Path(name).parent.mkdir(exist_ok=True)
        content = (request.getfixturevalue("shared") / "data" / source).read_bytes()
        if source.startswith("international/"):
            content = re.sub(rb"(?m)^(1\d{3}|200[0-7])-.*\n", b"", content)  # from 2008 will do
        Path(name).write_bytes(content)
    with time_machine.travel(TODAY.get(page.name, BEFORE_THE_ASIAN_CUP)):
        follow(text, capsys)


@pytest.mark.parametrize(
    ("language", "body", "complaint"),
    [
        ("console", "$ formbook match Japan Qatr", "Qatr"),
        ("console", "$ formbook tune results.csv --out a.toml --untill 2018-01-01", "untill"),
        ("console", "$ formbook list\nno-such-cup", "no-such-cup"),
        ("console", "$ make dmo", "dmo"),
        ("python", "fb.forcast('euro-2024')", "forcast"),
        ("toml", 'title = "Cup"', "Name this file"),
    ],
)
def test_a_broken_example_fails(language, body, complaint, provider, capsys):
    with pytest.raises(Exception, match=complaint):
        follow(f"```{language}\n{body}\n```", capsys)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_anchors_resolve(page):
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target))
            slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in slugs, f"{link}#{anchor}"


def test_every_page_command_option_and_function_is_mentioned():
    readme, *docs = (page.read_text(encoding="utf-8") for page in PAGES)
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []
    commands = COMMAND.commands
    options = {o for c in commands.values() for p in c.params for o in p.secondary_opts or p.opts}
    expected = [
        *(f"formbook {name}" for name in commands),
        *(f"fb.{name}" for name in formbook.__all__),
        *(option for option in options if option.startswith("--")),
    ]
    manual = "".join(docs)
    assert [name for name in expected if not re.search(rf"{name}(?![\w-])", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_quoted_in_the_text_exist_with_their_options(page):
    for name, rest in re.findall(r"`formbook ([a-z-]+)([^`]*)`", prose(page)):
        known = {o for p in COMMAND.commands[name].params for o in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", rest)) <= known, name
