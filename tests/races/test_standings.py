"""A season's standings: real totals, dropped results, pasted tables and who can still win."""

from datetime import timedelta

import polars as pl
import pytest
from races.seasons import START, name, results, typed

import formbook as fb
from formbook.data.readers.races.entries import read_entries
from formbook.data.readers.races.standings import read_standings

PAST = results(6, 8, disciplines=["Short"], out=0)
SCALE = [10, 6, 4, 3, 2, 1]
JUMPING = "ski-jumping-world-cup-2026-27"


def series(tmp_path, rounds, *given, more="", **options):
    races = (f'{{ type = "race", date = {START + timedelta(4 * k)} }}' for k in range(rounds))
    cup = f'{{ type = "ranking", name = "Cup", by = "points"{more} }}'
    text = f'title = "Club"\npoints = {SCALE}\nstages = [{", ".join(races)}, {cup}]'
    return fb.forecast(typed(tmp_path, text, "club.toml"), list(given), sims=500, **options)


def test_the_womens_ski_jumping_of_2025_26_has_its_published_totals(shared, tmp_path):
    winter = shared / "data/winter"
    rows = pl.read_csv(winter / "ski_jumping/results.csv.gz", infer_schema=False)
    rows = rows.filter(Season="2026", Sex="L", Event="World Cup")
    races = rows.unique("Race").sort("Date").select("Date", "RaceType").rows()
    stages = [f'{{ type = "race", date = {d}, sex = "W", event = "{e} hill" }}' for d, e in races]
    stages.append('{ type = "ranking", name = "Overall", by = "points" }')
    text = f'title = "Cup"\npool = "ski-jumping"\nstages = [{", ".join(stages)}]'
    made = fb.forecast(typed(tmp_path, text, "cup.toml"), rows, sims=5).athletes
    published = pl.read_csv(winter / "recent/standings_2025_26.csv")
    published = published.filter(sport="ski_jumping", sex="W")
    ours = made.filter(pl.col("points") > 0).sort("points", descending=True)
    assert ours["points"].to_list() == published["points"].to_list()
    assert ours.height == 68
    assert ours["athlete"].head(10).to_list() == published["athlete"].head(10).to_list()


def test_only_the_best_results_count_and_the_proofs_follow(tmp_path):
    made = series(tmp_path, 7, PAST, more=", count = 4").athletes
    worth = pl.col("place").replace_strict(dict(enumerate(SCALE, 1)), default=0)
    scores = dict(PAST.group_by("athlete").agg(worth).rows())
    now = {athlete: sum(sorted(own)[-4:]) for athlete, own in scores.items()}
    most = {athlete: sum(sorted([*own, 10])[-4:]) for athlete, own in scores.items()}
    for row in made.to_dicts():
        athlete = row["athlete"]
        safe = max(total for other, total in most.items() if other != athlete) + 1
        assert row["points"] == now[athlete] <= row["points_low"]
        assert row["points_high"] <= most[athlete]
        assert row["can_win"] == (most[athlete] >= max(now.values()))
        assert row["needs"] == (max(safe - now[athlete], 0) if safe <= most[athlete] else None)


def test_pasted_standings_stand_in_for_missing_results(tmp_path):
    lines = ["Rank Name Nation Points", f"1. {name(7)} GER 70", f"2. {name(0)} (NOR) 41 -29"]
    table, day = typed(tmp_path, "\n".join(lines), "table.txt"), START + timedelta(30)
    made = series(tmp_path, 10, PAST.head(16), table, as_of=day).athletes
    assert made.select("athlete", "points", "p_champion", "needs").row(0) == (name(7), 70, 1, 0)
    assert made.filter(athlete=name(0))["points"].item() == 41
    assert made["p_top3"].count() == 0
    with pytest.raises(fb.FormbookError, match="70 points are more than the 6 past races"):
        series(tmp_path, 10, PAST, table, as_of=day - timedelta(8))


def test_a_shipped_season_asks_for_what_it_lacks(tmp_path):
    with pytest.raises(fb.FormbookError, match=r"needs the results of .* current standings"):
        fb.forecast(JUMPING, as_of="2027-01-02")
    with pytest.raises(fb.FormbookError, match="stops among the leaders"):
        fb.forecast(JUMPING, typed(tmp_path, "athlete,points\nDomen Prevc,90"), as_of="2027-01-02")
    table = typed(tmp_path, "athlete,points\nPREVC Domen,900\nStefan Kraft,400")
    made = fb.forecast(JUMPING, table, as_of="2027-01-02", sims=100)
    assert made.athletes.select("athlete", "title").row(0) == ("Domen Prevc", "Men's overall")
    assert list(made.left_out) == ["Women's overall"]


def test_an_unknown_scorer_races_on_and_a_misspelt_contender_is_refused(tmp_path):
    text = "athlete,points\nDomen Prevc,900\nStefan Kraft,500\n{},400"
    table = typed(tmp_path, text.format("Zebulon Quill"))
    made = fb.forecast(JUMPING, table, as_of="2027-01-02", sims=100).athletes
    assert made.filter(athlete="Zebulon Quill", points=400)["expected_points"].item() > 400
    table = typed(tmp_path, text.format("Ryoyu Kobayasi"))
    with pytest.raises(fb.FormbookError, match='Did you mean "Ryoyu Kobayashi"'):
        fb.forecast(JUMPING, table, as_of="2027-01-02", sims=100)


def test_standings_show_that_a_contender_is_racing(tmp_path):
    truant = PAST.filter((pl.col("athlete") != name(0)) | (pl.col("date") < START + timedelta(12)))
    table = typed(tmp_path, f"athlete,points\n{name(0)},30\n{name(1)},20", "table.csv")

    def start(*given):
        entrants = series(tmp_path, 7, *given, as_of=START + timedelta(23)).events[-1].entrants
        return entrants.filter(athlete=name(0))["p_start"].item()

    assert start(truant, table) == pytest.approx(1 - (1 - start(truant)) ** 2, abs=0.07)


def pasted(tmp_path, line):
    lines = ["Standings after 12 races", line, "2 KRAFT Stefan AUT 640", "3 DOE Jan AUT 90"]
    lines += ["4 ROE Jan AUT 80", "5 POE Jan AUT 70", "6 MOE Jan AUT 60"]
    return read_standings(typed(tmp_path, "\n".join(lines), "table.txt"), None, None)


@pytest.mark.parametrize(
    "total", ["1,200", "1\xa0200", "1200.0", "1200pts", "1200*", "- 1200", "700 - 500 1200"]
)
def test_a_pasted_total_is_read_however_it_is_written(tmp_path, total):
    rows = pasted(tmp_path, f"1. PREVC, Domen (SLO) {total}")
    assert rows["points"].to_list() == [1200, 640, 90, 80, 70, 60]


@pytest.mark.parametrize("rest", ["Domen SLO 12 700", "Domen SLO 51.5", "Domen SLO", "<b> SLO 700"])
def test_a_pasted_line_that_is_unclear_is_refused(tmp_path, rest):
    with pytest.raises(fb.FormbookError, match=r"(row|line) 2"):
        pasted(tmp_path, f"1 PREVC {rest}")


def test_a_season_is_not_forecast_for_one_minor_title():
    with pytest.raises(fb.FormbookError, match="needs the results of"):
        fb.forecast("biathlon-world-cup-2026-27", as_of="2027-01-02")


def test_a_pasted_start_list_is_read(tmp_path):
    lines = ["Bib Name Nation", "1 512269 ODERMATT Marco 1997 SUI Stoeckli", "2 NOR Timon Haugan"]
    lines += ["3 Dave Ryding Great Britain", "4 HURT AJ USA"]
    rows = read_entries(typed(tmp_path, "\n".join(lines[1:]), "list.txt"))
    assert rows.select("bib", "athlete", "nation").rows() == [
        (1, "ODERMATT Marco", "SUI"),
        (2, "Timon Haugan", "NOR"),
        (3, "Dave Ryding", "GBR"),
        (4, "HURT AJ", "USA"),
    ]
    assert read_entries(typed(tmp_path, "\n".join(lines), "headed.txt")).height == 4


def test_a_table_pasted_with_a_line_for_each_cell_is_read(tmp_path):
    text = "Rank|Name|Points|1|Mikaela SHIFFRIN|USA|1,098|2|Camille RAST|SUI|503"
    rows = read_standings(typed(tmp_path, text.replace("|", "\n"), "table.txt"), None, None)
    assert rows.select("athlete", "nation", "points").rows() == [
        ("Mikaela SHIFFRIN", "USA", 1098),
        ("Camille RAST", "SUI", 503),
    ]


@pytest.mark.parametrize(
    ("times", "gaps"),
    [(("0:00", "+1:32"), [0, 92]), (("14:30", "14:31"), [None, None])],
    ids=["head starts", "times of day"],
)
def test_a_pasted_pursuit_keeps_its_gaps(tmp_path, times, gaps):
    text = "1 Eric Perrot FRA {}\n2 Martin Uldal NOR {}".format(*times)
    assert read_entries(typed(tmp_path, text, "list.txt"))["gap"].to_list() == gaps
