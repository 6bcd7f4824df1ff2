"""Open-Meteo's replies, as the temperature that a place will feel at each local hour."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from formbook.data.feeds.items import BadReply

NAME = "open-meteo"
DAYS = 7
QUERY = f"hourly=apparent_temperature&timezone=auto&forecast_days={DAYS}"

_ZONE_FROM_SUN = 3.5  # hours: no country's clocks are further than this from its solar time
_EPOCH = datetime(1970, 1, 1)


class Temperatures(NamedTuple):
    feed: str
    lat: float
    lon: float
    felt: dict[datetime, float]  # °C, by local hour; an hour without a reading is left out
    known: datetime | None = None


def readings(reply: Mapping[str, Any], feed: str) -> Temperatures:
    hourly, offset = reply.get("hourly") or {}, timedelta(seconds=reply["utc_offset_seconds"])
    name = next((n for n in ("apparent_temperature", "temperature_2m") if n in hourly), None)
    if name is None:
        raise BadReply(f"{feed}: it has no hourly temperatures. Ask for {QUERY}.")
    if not (abs(reply["latitude"]) <= 90 and abs(reply["longitude"]) <= 180):
        raise BadReply(f"{feed}: its latitude and longitude are no place on Earth. Fetch it again.")
    ahead = offset / timedelta(hours=1) - reply["longitude"] / 15
    if abs((ahead + 12) % 24 - 12) > _ZONE_FROM_SUN:
        raise BadReply(f"{feed}: its hours are not the place's own. Ask for timezone=auto.")
    zero, degree = {"°C": (0, 1), "°F": (32, 1.8)}[reply["hourly_units"][name]]

    def local(time: str | int) -> datetime:
        """Unix times are in UTC, and written ones already in the reply's zone."""
        if isinstance(time, str):
            return datetime.fromisoformat(time)
        return _EPOCH + timedelta(seconds=time) + offset

    hours = zip(hourly["time"], hourly[name], strict=True)
    felt = {local(time): (value - zero) / degree for time, value in hours if value is not None}
    if not all(-100 < value < 100 for value in felt.values()):
        raise BadReply(f"{feed}: it has an impossible temperature. Fetch it again.")
    return Temperatures(feed, float(reply["latitude"]), float(reply["longitude"]), felt)
