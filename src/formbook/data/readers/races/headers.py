"""The known headers of race results, and the choice among them for a sheet."""

import re
from collections.abc import Callable, Mapping

import polars as pl

from formbook.data.readers.races import race_cells
from formbook.data.readers.sheet import Header, Sheet, header_key

# Of the alternatives, which are separated by "|", the first that a sheet has is taken.
HEADERS = {
    "date": "date|race_date|day|event_date|datum|data|fecha|dato|päivämäärä|pvm",
    "race": "race|race_id|race_name|event|event_name|race_title|competition|competition_name|meet"
    "|meeting|grand_prix|gp|regatta|tournament|rennen|wettkampf|veranstaltung|épreuve|epreuve"
    "|compétition|gara|carrera|prueba|prova|corrida|wedstrijd|zawody|závod|tävling|renn|løp"
    "|kilpailu",
    "discipline": "discipline|race_type|format|disziplin|disciplina|dyscyplina|gren|øvelse",
    "sex": "sex|gender|geschlecht|sexe|sexo|sesso|geslacht|płeć|kön|kjønn|køn|m/f|m/w|category",
    "athlete": "athlete|athlete_name|skier|competitor|driver|rider|runner|player|full_name"
    "|skier_name|competitor_name|driver_name|rider_name|runner_name|player_name|participant"
    "|participant_name|racer|swimmer|cyclist|sailor|helm|helm_name|golfer|horse|horse_name|athlet"
    "|athletin|fahrer|läufer|teilnehmer|athlète|coureur|pilote|atleta|corredor|corridore|piloto"
    "|pilota|renner|deelnemer|zawodnik|imię_i_nazwisko|nom_prénom|nombre_y_apellidos|løper|löpare",
    "name": "name|nom|nombre|nome|naam|navn|namn|nimi|jméno",  # the whole name, or one part of it
    "given": "first_name|given_name|forename|first|vorname|prénom|prenom|voornaam|imię|fornavn"
    "|förnamn|etunimi",
    "family": "last_name|surname|family_name|last|nachname|familienname|nom_de_famille|apellidos"
    "|apellido|cognome|apelido|sobrenome|achternaam|nazwisko|etternavn|efternavn|efternamn"
    "|sukunimi|příjmení",
    "athlete_id": "athlete_id",
    "nation": "nation|nat|nationality|noc|country|land|nationalität|pays|país|nazione|kraj",
    "place": "position_text|place|rank|position|pos|pl|plc|rk|rnk|placing|finish_position"
    "|finishing_position|finish_pos|finish_place|overall_place|overall_position|overall_pos"
    "|overall_rank|overall|finish|platz|rang|platzierung|classement|clt|puesto|posición|posicion"
    "|posizione|posição|lugar|plaats|positie|miejsce|pořadí|plass|plassering|placering|plac|sija"
    "|class_place|class_position|class_pos|class_rank|category_position|cat_pos|gender_position",
    "status": "status|irm|statut|estado|stato",
    "venue": "venue|city|location",
    "time": "time|total_time|finish_time|race_time|chip_time|net_time|gun_time|official_time"
    "|time/retired|zeit|endzeit|nettozeit|temps|tiempo|tempo|tijd|czas|čas|tid|aika|result|finish",
    "bib": "bib|grid",
    **{name: name for name in ("level", "elevation", "hill_size", "team", "leg", "gap")},
    "course_time": "course_time",
}

_SIDES = (("home_team", "away_team"), ("home", "away"), ("team1", "team2"), ("opponent",))
_CLASS = re.compile(
    r"[ck]lass[ae]?(name)?$|[ck]at(egor\w*|égorie)?$|group|gruppe|division|^(ak|ag|age|div)$|sarja"
    r"|heat|stage|round|runde|[eé]tap[ep]|tappa|manche|lauf$|s[eé]rie|session|wave|fleet|course$"
    r"|distan[cz]|strecke|^(phase|final|run|leg)$"
)


def _clock(text: str) -> float | None:
    if ":" not in text and not re.search(r"\d ?[hm']|\.\d+\.", text):
        raise ValueError("may be points")
    return race_cells.finish_time(text)


_CONTENT: Mapping[str, Callable[[str], object]] = {
    "place": race_cells.place,
    "sex": race_cells.sex,
    "status": race_cells.status,
    "time": race_cells.finish_time,
}


def _find(header: Header, *names: str) -> str | None:
    return header.find(*(title for name in names for title in HEADERS[name].split("|")))


def names_athletes(header: Header) -> bool:
    return bool(_find(header, "athlete", "name", "family"))


def names_sides(header: Header) -> bool:
    return any(header.has(*titles) for titles in _SIDES)


def is_results(header: Header) -> bool:
    return (
        names_athletes(header) and bool(_find(header, "place", "time")) and not names_sides(header)
    )


def is_class(title: str) -> bool:
    """Whether a header looks like that of a class, an age group, a heat or a stage."""
    return bool(_CLASS.search(header_key(title)))


def columns_of(sheet: Sheet) -> dict[str, str]:
    """The header that each column has in this sheet, or an empty one. The cells settle doubts."""
    found = {name: _find(sheet.header, name) or "" for name in HEADERS}
    for name, parser in _CONTENT.items():
        titles = [title for title in HEADERS[name].split("|") if title in sheet.header]
        tests = {"result": _clock, "finish": _clock} if name == "time" else {}
        fitting = (title for title in titles if _mostly(sheet, title, tests.get(title, parser)))
        found[name] = next(fitting, name if name in titles else "")
    if found["name"] and (found["athlete"] or (found["given"] and found["family"])):
        unshared = sheet.text(found["name"]).n_unique() > len(sheet.lines) / 2
        if not found["race"] and not unshared:
            found["race"], found["name"] = found["name"], ""
    if found["nation"] == "country" and _is_hosts(sheet, found):
        found["nation"] = ""
    return found


def _mostly(sheet: Sheet, title: str, parser: Callable[[str], object]) -> bool:
    read = sheet.parse(title, lambda text: str(parser(text)), lenient=True)
    return 2 * read.count() >= max(sheet.text(title).count(), 1)


def _is_hosts(sheet: Sheet, found: Mapping[str, str]) -> bool:
    """Whether each race has one country, and some athlete has several."""
    text = pl.DataFrame({name: sheet.text(title) for name, title in found.items() if title})
    race = pl.struct(pl.lit(0), *(name for name in ("date", "race", "discipline") if name in text))
    who = [name for name in ("athlete", "name", "given", "family") if name in text]
    countries = pl.col("nation").drop_nulls().n_unique()
    return bool(
        text.select((countries.over(race) <= 1).all() & (countries.over(who) > 1).any())[0, 0]
    )
