import json


def test_an_evening_of_typing_and_mending(tmp_path, printed):
    def run(*words):
        return printed(*words, "--pool", "men-international")

    assert run("add", "JPN 2-1 qatar", "--date", "2026-12-01", "--neutral") == (
        "men-international, results: 1 new.\n  Japan 2-1 Qatar (2026-12-01)\n"
    )
    assert "alias Nippon, team Japan" in run("alias", "Nippon", "Japan")
    (tally,) = json.loads(run("correct", "Nippon 2-2 Qatar", "--json"))["stored"]
    assert (tally["changed"], tally["first"]) == (1, "2026-12-01")
    (row,) = json.loads(run("stored", "--json"))["rows"]
    assert (row["away_score"], row["neutral"], row["backfilled"]) == (2, True, False)
    assert "1 retracted" in run("retract", str(row["record"]))
    assert run("stored").startswith("Nothing is stored")
    history = run("stored", "--history", "--out", str(tmp_path / "all.csv")).splitlines()
    assert [line.split()[1] for line in history] == ["action", "add", "correct", "retract"]
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 4
