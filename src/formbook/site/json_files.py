"""The JSON files of a site. Each is written only where it applies."""

import json

from formbook.site.edition import Edition
from formbook.site.figures import Json


def artefacts(edition: Edition) -> dict[str, Json]:
    forecast, record, audit = edition.forecast, edition.record or {}, edition.audit or {}
    tests = dict(edition.race_tests)
    held = sum(event["held"] for event in forecast.get("events", ()))
    completed = forecast.get("completed_matches", held)
    state = {
        "mode": "live" if completed else "pre_tournament",
        "completed_matches": completed,
        "last_updated": edition.today.isoformat(),
        "results_to": forecast["provenance"]["results_to"],
    }
    found = {
        "predictions": not edition.is_pool and forecast,
        "predictions_live": completed and forecast,
        "predictions_opening": edition.opening,
        "live_state": not edition.is_pool and state,
        "live_delta": edition.since_opening,
        "calibration": record.get("calibration"),
        "walk_forward": record.get("walk_forward") or (tests and {"sports": tests}),
        "ablation": audit.get("ablation"),
        "sensitivity": audit.get("sensitivity"),
        "travel_impact": audit and audit["travel_impact"]["teams"] and audit["travel_impact"],
        "matchday_intelligence": edition.matchday and {"adjustments": list(edition.matchday)},
    }
    return {name: content for name, content in found.items() if content}


def encoded(content: object) -> bytes:
    return json.dumps(content, allow_nan=False, separators=(",", ":")).encode() + b"\n"
