"""The evidence page: how good the model has been, how it works, and what it cannot know."""

from collections.abc import Sequence

from formbook.notes import findings
from formbook.site.edition import Edition
from formbook.site.figures import Json, words
from formbook.site.pages import audit, match_record
from formbook.site.pages.layout import Page, Prose, Section
from formbook.site.pages.races import record as race_record
from formbook.site.tables import Column, Table
from formbook.site.verdicts import Record

_UNTESTED = Record(
    None,
    [
        "We have no track record to show here, so we cannot say how often our favourites win.",
        "Nor can we say how we compare with the bookmakers, or any other forecaster.",
        "Read these forecasts with that in mind.",
    ],
    facts=(),
    picture=None,
    shown=(),
    folded=(),
)
_VERDICTS = {"adopt": "Adopted", "reject": "Rejected"}
_ENOUGH = 100  # favourites, for a verdict in the headline
_MATCH_MODELS = {
    "dynamic": "Every team has a strength that drifts with time. Each result moves the strengths "
    "of both sides by how surprising it was, and those of their past opponents a little too. "
    "The model keeps track of how unsure it is, and that doubt is carried into the forecast.",
    "elo": "Every team has an Elo rating, which each result moves by how surprising it was.",
}
_RACE_MODELS = {
    "dynamic": "Every athlete has a level, a leaning to each discipline, and form that fades. Each "
    "race moves them by how surprising the finishing order was. Failing to finish has a "
    "chance of its own."
}
_SCORES = "Two ratings and the venue give each side's expected goals, and so every score's chance."
_MATCHES_PLAYED = (
    "We play the rest of the competition {sims:,} times, with its own tiebreaks. A team with a "
    "25% chance of something did it in a quarter of those simulations."
)
_RACES_RUN = (
    "Each event is run {sims:,} times, among those whom their nations are likely to enter. "
    "An athlete with a 25% chance of something did it in a quarter of those simulations."
)


def page(edition: Edition) -> Page:
    record = (race_record if edition.of_races else match_record).record(edition) or _UNTESTED
    sections = [
        *record.shown,
        Section("How the forecast is made", [Prose(_method(edition))]),
        Section("What it cannot know", [Prose(_limits(edition))]),
        *record.folded,
        *audit.sections(edition),
        _decisions(edition.decisions),
        Section("What this forecast was made from", [_provenance(edition.forecast)], folded=True),
    ]
    headline = "How good are these forecasts?"
    subject = "What we call likely happens" if edition.of_races else "Our favourites win"
    if record.favourites and record.favourites.number >= _ENOUGH:
        headline = f"{subject} {record.favourites.how_often} we say"
    facts = [*map(edition.sport.worded, record.facts)]
    if edition.forecast.get("market"):
        facts.append("Of the model alone, before any move towards the market")
    return Page(
        "evidence.html",
        "Evidence",
        edition.sport.worded(" ".join(record.verdict)),
        sections,
        tab="Evidence",
        headline=headline,
        facts=facts,
        picture=record.picture,
    )


def _decisions(decisions: Sequence[Json]) -> Section:
    rows = [
        {
            "question": each["question"],
            "verdict": _VERDICTS.get(each["verdict"]) or words(each["verdict"]),
            "evidence": "; ".join(gate["evidence"] for gate in each["gates"]),
            "date": each["at"][:10],
        }
        for each in decisions
    ]
    columns = [
        Column("question", "Question", "prose"),
        Column("verdict", "Verdict", "text"),
        Column("evidence", "Evidence", "prose", minor=True),
    ]
    lede = (
        "Each test was written down before it was run. Ideas that failed are listed with the rest."
    )
    table = Table("decisions", "Decision log", columns, rows)
    return Section("Ideas that we tried", [table], lede, folded=True)


def _provenance(forecast: Json) -> Table:
    made = forecast["provenance"]
    facts = {
        "Pool": made["pool"],
        "Model": made["configuration"].get("model"),
        "Results": f"{made['results']:,}",
        "Results to": made["results_to"],
        "Cutoff": made["cutoff"],
        "Simulations": (sims := _sims(forecast)) and f"{sims:,}",
        "Seed": made["seed"],
        "Data hash": made["data_hash"],
        "Format hash": made["format_hash"],
        "Code hash": made["code_hash"],
        "Formbook": made["version"],
    }
    rows = [
        {"fact": fact, "value": str(value)} for fact, value in facts.items() if value is not None
    ]
    columns = [Column("fact", "Fact", "name"), Column("value", "Value", "prose")]
    return Table("provenance", "What this forecast was made from", columns, rows)


def _sims(forecast: Json) -> int | None:
    return forecast.get("n_simulations_total") or forecast.get("sims")


def _method(edition: Edition) -> list[str]:
    forecast, racing = edition.forecast, edition.of_races
    model = forecast["provenance"]["configuration"].get("model", "the publisher's own")
    rated = (_RACE_MODELS if racing else _MATCH_MODELS).get(model)
    sims = _sims(forecast)
    played = [_RACES_RUN] if racing else [_SCORES, *[_MATCHES_PLAYED] * bool(sims)]
    rated = rated or f'Ratings come from the model "{model}".'
    return [rated, *(edition.sport.worded(text.format(sims=sims)) for text in played)]


def _limits(edition: Edition) -> list[str]:
    found = [
        "It goes by results. It knows nothing of injuries or line-ups, unless we have told it."
    ]
    if edition.is_pool:
        return found
    if not edition.of_races and edition.sport.is_football:
        found.append(
            "Where a tie in a table comes down to cards or lots that are not known, a random draw "
            "stands in for them."
        )
    return [
        *found,
        "A chance shown as <1% or >99% is no certainty, even if every simulation agreed.",
        *map(edition.printed, findings(edition.caveats)),
    ]
