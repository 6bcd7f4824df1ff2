"""A competition of races as its pages see it: events, titles, athletes and nations, all linked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from formbook.data.nations import nation_name
from formbook.site.figures import Json, day
from formbook.site.race_facts import Racing, entrants
from formbook.site.slugs import slugs


@dataclass
class Athlete:
    nation: str | None = None
    entries: list[Json] = field(default_factory=list)  # in events, alone or in a team
    standings: list[Json] = field(default_factory=list)


@dataclass(frozen=True)
class Programme:
    forecast: Json
    racing: Racing

    @cached_property
    def repeats(self) -> bool:
        """Whether a sport has the same event on several days, as a season does."""
        events = self.forecast["events"]
        return len({(event["event"], event["pool"]) for event in events}) < len(events)

    @cached_property
    def events(self) -> list[Json]:
        """Each has a `label` and a `slug` of its own, its setting, and `rows` that repeat those."""
        events, found = self.forecast["events"], {}
        twins = Counter(event["event"] for event in events)
        in_sport = Counter((event["event"], event["pool"]) for event in events)
        years = len({e["date"][5:] for e in events}) < len({e["date"] for e in events})
        for event, setting in zip(events, self.racing.settings, strict=True):
            title, pool, when = event["event"], event["pool"], event["date"]
            alone = in_sport[title, pool] == 1
            key = title if twins[title] == 1 else f"{title} ({pool if alone else day(when)})"
            label = title + f" ({setting['sport'] or pool})" * (
                twins[title] > in_sport[title, pool]
            )
            label += f", {day(when, year=years)}" * self.repeats
            about = setting | {"event": title, "label": label, "date": when, "held": event["held"]}
            if rows := [_named(row) | about for row in entrants(event)]:
                found[key] = event | about | {"rows": rows}
        return [found[key] | {"slug": slug} for key, slug in slugs(found).items()]

    @property
    def coming(self) -> list[Json]:
        return [event for event in self.events if not event["held"]]

    @property
    def held(self) -> list[Json]:
        return [event for event in self.events if event["held"]]

    @property
    def has_medals(self) -> bool:
        return bool(self.forecast["medal_table"])

    @property
    def podium(self) -> str:
        """The word for a place in the first three."""
        return "medal" if self.has_medals else "podium"

    @cached_property
    def titles(self) -> dict[str, list[Json]]:
        """Each ranking by points, favourite first. Those level on points share a `position`."""
        found: dict[str, list[Json]] = {}
        for row in self.forecast["athlete_predictions"]:
            found.setdefault(row["title"], []).append(_named(row))
        for rows in found.values():
            totals = sorted((row["points"] for row in rows), reverse=True)
            for row in rows:
                row["position"] = totals.index(row["points"]) + 1 if row["points"] else None
        return found

    @cached_property
    def title_slugs(self) -> dict[str, str]:
        return slugs(self.titles)

    @cached_property
    def chief_titles(self) -> list[str]:
        """The first title, and each later one that is for other athletes, such as the women's."""
        found, seen = [], set[str]()
        for title, rows in self.titles.items():
            if seen.isdisjoint(names := {row["athlete"] for row in rows}):
                found.append(title)
            seen |= names
        return found

    @cached_property
    def athletes(self) -> dict[str, Athlete]:
        found: dict[str, Athlete] = {}
        for event in self.events:
            for row in event["rows"]:
                for name in [row["athlete"]] if "athlete" in row else row.get("members") or ():
                    found.setdefault(name, Athlete(row["nation"])).entries.append(row)
        for rows in self.titles.values():
            for row in rows:
                found.setdefault(row["athlete"], Athlete(row["nation"])).standings.append(row)
        return found

    @cached_property
    def nations(self) -> dict[str, list[Json]]:
        """By code, the entries of its athletes and teams."""
        found: dict[str, list[Json]] = {a.nation: [] for a in self.athletes.values() if a.nation}
        for event in self.events:
            for row in event["rows"]:
                if row["nation"]:
                    found.setdefault(row["nation"], []).append(row)
        return found

    @cached_property
    def athlete_pages(self) -> dict[str, str]:
        plain = {name: name.replace("æ", "ae") for name in self.athletes}
        plain |= {name: name for name, other in plain.items() if other in self.athletes}
        named = slugs(plain.values())
        return {name: f"athletes/{named[other]}.html" for name, other in plain.items()}

    @cached_property
    def nation_pages(self) -> dict[str, str]:
        """By name."""
        named = slugs(map(nation_name, self.nations))
        return {name: f"nations/{slug}.html" for name, slug in named.items()}

    @cached_property
    def links(self) -> dict[str, str]:
        """Each page, by the text that names it. A team's is its nation's."""
        teams = {
            row["team"]: self.nation_pages[row["nation_name"]]
            for event in self.events
            for row in event["rows"]
            if "team" in row and row["nation"]
        }
        events = {event["label"]: f"events/{event['slug']}.html" for event in self.events}
        titles = {title: f"standings/{slug}.html" for title, slug in self.title_slugs.items()}
        return teams | self.nation_pages | self.athlete_pages | titles | events

    @cached_property
    def unconfirmed(self) -> list[str]:
        """Those with a race to come who are reported to have retired, the best first."""
        best = {
            name: max(chances)
            for name in self.racing.unconfirmed
            if (chances := [row["p_podium"] for row in self.to_come(name)])
        }
        return sorted(best, key=lambda name: -best[name])

    def to_come(self, athlete: str) -> list[Json]:
        return [row for row in self.athletes.get(athlete, Athlete()).entries if not row["held"]]

    def before(self, event: Json) -> Sequence[Json]:
        """The rebuilt forecast of an event that was held on the last race day."""
        for each in self.racing.earlier["events"] if self.racing.earlier else ():
            if not each["held"] and all(each[k] == event[k] for k in ("event", "date", "pool")):
                return [*map(_named, entrants(each))]
        return ()


def _named(row: Json) -> Json:
    nation = row["nation"] and nation_name(row["nation"])
    return row | {"who": row.get("athlete") or row["team"], "nation_name": nation}
