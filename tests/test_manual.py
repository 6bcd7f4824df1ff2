"""The README and docs/ are true: their examples run, and their links lead somewhere.

A page's blocks run in order in an empty folder. A block whose first line is `# NAME.EXT` is that
file, and `# NAME.EXT, continued` adds to it. What a `console` block shows must be printed.
"""

import functools
import http.server
import re
import shlex
import shutil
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
REFERENCE = sorted(ROOT.glob("docs/reference/*.md"))
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)
COMMAND = typer.main.get_command(application())
SIMS = 500
BEFORE_THE_ASIAN_CUP = datetime(2027, 1, 2, 12, tzinfo=UTC)

# Commands that hold one of these are only parsed.
NETWORK = ["update --feeds", "update biathlon"]
SLOW = ["tune ", "publish ekstraklasa"]

REAL = {  # the name in an example: where it is in ../shared
    "results.csv": "international/results.csv",
    "E0.csv": "leagues/football-data/2526/E0.csv",
    "races.csv.gz": "winter/nordic_combined/results.csv.gz",
}
DOWNLOADS = {
    "results.csv": "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral"
    "\n2026-12-20,Peru,Chile,2,1,Friendly,Lima,Peru,FALSE\n",
    "shootouts.csv": "date,home_team,away_team,winner,first_shooter\n",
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
        status = COMMAND.main(words, standalone_mode=False)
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
    (tmp_path / "served").mkdir()
    for name, text in DOWNLOADS.items():
        (tmp_path / "served" / name).write_text(text, encoding="utf-8")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    server = serve(files)
    for name in ("BASE", "API_FOOTBALL", "OPEN_METEO"):
        monkeypatch.setenv(f"FORMBOOK_{name}_URL", server.url)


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
    for name in REAL.keys() & set(re.findall(r"[\w/.-]+", examples)):
        shutil.copy(request.getfixturevalue("shared") / "data" / REAL[name], name)
    with time_machine.travel(BEFORE_THE_ASIAN_CUP):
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


@pytest.mark.parametrize(
    "page", [*PAGES, *REFERENCE, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem
)
def test_links_and_anchors_resolve(page):
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target))
            slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in slugs, f"{link}#{anchor}"


def test_the_readme_links_to_every_page():
    readme = prose(ROOT / "README.md")
    names = [page.relative_to(ROOT).as_posix() for page in (*PAGES[1:], *REFERENCE)]
    assert [name for name in names if f"]({name})" not in readme] == []


def test_the_source_names_only_pages_that_exist():
    for folder in ("src", "benchmarks", "experiments", "tools"):
        for path in (*ROOT.glob(f"{folder}/**/*.py"), *ROOT.glob(f"{folder}/**/*.toml")):
            for name in re.findall(r"docs/[\w/-]+\.md", path.read_text(encoding="utf-8")):
                assert (ROOT / name).is_file(), f"{path} names {name}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_quoted_in_the_text_exist_with_their_options(page):
    for name, rest in re.findall(r"`formbook ([a-z][a-z-]*)([^`]*)`", prose(page)):
        known = {o for p in COMMAND.commands[name].params for o in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", rest)) <= known, name
