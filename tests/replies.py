"""Made-up replies, laid out as the providers' are."""

import zlib
from datetime import datetime, timedelta


def number(name):
    return zlib.crc32(name.encode())


def envelope(endpoint, response, errors=(), page=(1, 1), **parameters):
    return {
        "get": endpoint,
        "parameters": {name: str(value) for name, value in parameters.items()},
        "errors": errors or [],
        "results": len(response),
        "paging": {"current": page[0], "total": page[1]},
        "response": response,
    }


def injuries(listed, **more):
    """Each of `listed` is a team, a player (with `?` if doubtful) and the day of a fixture."""
    entries = [
        {
            "player": {
                "id": number(player.rstrip("?")),
                "name": player.rstrip("?"),
                "type": "Questionable" if player.endswith("?") else "Missing Fixture",
            },
            "team": {"name": team},
            "fixture": {"id": number(team + day), "date": f"{day}T17:00:00+00:00"},
        }
        for team, player, day in listed
    ]
    return envelope("injuries", entries, **more)


def fixture(id, start, home, away, goals=None, xg=None, elevens=None):
    entry = {
        "fixture": {"id": id, "date": start, "status": {"short": "FT" if goals else "NS"}},
        "teams": {"home": {"name": home}, "away": {"name": away}},
        "goals": dict(zip(("home", "away"), goals or (None, None), strict=True)),
    }
    if xg:
        entry["statistics"] = [
            {
                "team": {"name": team},
                "statistics": [
                    {"type": "Ball Possession", "value": "50%"},
                    {"type": "Shots on Goal", "value": None},
                    {"type": "expected_goals", "value": f"{figure:.2f}"},
                ],
            }
            for team, figure in zip((home, away), xg, strict=True)
        ]
    if elevens:
        entry["lineups"] = [
            {
                "team": {"name": team},
                "startXI": [{"player": {"id": number(name), "name": name}} for name in eleven],
            }
            for team, eleven in elevens.items()
        ]
    return entry


def weather(lat, lon, day, felt, unit="°C"):
    """`felt` gives the reading of each local hour of one day."""
    hours = [datetime.fromisoformat(day) + timedelta(hours=hour) for hour in range(24)]
    return {
        "latitude": lat,
        "longitude": lon,
        "utc_offset_seconds": round(lon / 15) * 3600,
        "hourly_units": {"time": "iso8601", "apparent_temperature": unit},
        "hourly": {
            "time": [hour.isoformat(timespec="minutes") for hour in hours],
            "apparent_temperature": [felt(hour.hour) for hour in hours],
        },
    }
