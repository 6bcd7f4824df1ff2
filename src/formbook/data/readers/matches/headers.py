"""The known headers of each column of a match file, in order of preference."""

from collections.abc import Mapping

from formbook.data.columns import content
from formbook.data.matches import SCHEMA


def sides(name: str, patterns: str) -> dict[str, tuple[str, ...]]:
    """The headers of a home and an away column: `{side}`, `{s}` and `{n}` are home, h and 1."""
    return {
        f"{side}_{name}": (f"{side}_{name}", *_words(patterns.format(side=side, s=side[0], n=n)))
        for n, side in enumerate(("home", "away"), 1)
    }


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


# By language: the words for the home side, the away side, a team, and its goals.
_LANGUAGES = [
    ("home, host, hosts", "away, visitor, visitors, visiting, guest", "team, club", "goals, score"),
    ("heim", "gast, auswärts", "mannschaft, team, verein", "tore"),
    ("mandante, casa", "visitante, fora", "time, equipa", "gols, golos, placar"),
    ("local", "visitante, visita", "equipo", "goles"),
    ("domicile, recevant", "extérieur, visiteur, visiteurs", "équipe", "buts, score"),
    ("casa", "ospite, ospiti, trasferta", "squadra", "gol, reti"),
    ("thuis", "uit", "ploeg, team, club", "doelpunten, score, goals"),
    ("gospodarz, gospodarze", "gość, goście", "drużyna", "gole, bramki"),
    ("hemma, hjemme", "borta, borte, ude", "lag, hold", "mål"),
    ("domácí, ev sahibi, хозяева", "hosté, deplasman, гости", "tým", "gol, góly, голы"),
]


def _translated(name: str, known: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """The known headers of `team` or `score`, and then those of each language."""
    found = {column: list(titles) for column, titles in known.items()}
    for home, away, team, goals in _LANGUAGES:
        for titles, words in zip(found.values(), (home, away), strict=True):
            for side in _words(words):
                for noun in _words(team if name == "team" else goals):
                    titles += [f"{side} {noun}", f"{noun} {side}"]
                titles += [side] * (name == "team")
    return {column: tuple(titles) for column, titles in found.items()}


_TEAMS = sides(
    "team",
    "{side} team name, {side} name, team {side}, team {n}, {side}, team {n} name, "
    "teams.{side}.name, teams.{side}, {side} team.{side} team name, team {n}.team name, "
    "str {side} team, {s} team, {side} side, équipe {n}, equipo {n}, squadra {n}, mannschaft {n}",
)
_GOALS = sides(
    "score",
    "{side} goals, {side} team score, {side} team goals, score {side}, goals {side}, FT{s}G, {s}G, "
    "{s} goals, score {n}, goals {n}, {s} goal, {side} goal, {side} team goal, "
    "{side} team goal count, team {n} score, team {n} goals, score.fulltime.{side}, "
    "score.ft.{side}, full time {side} goals, FT {side}, result.{side}, teams.{side}.score, "
    "teams.{side}.goals, int {side} score, {side} FT, {s} score",
)
_TEAMS["home_team"] += ("team A", "home/neutral")
_TEAMS["away_team"] += ("team B", "visitor/neutral")
_GOALS["home_score"] += ("score A", "goals A", "team A score", "team A goals")
_GOALS["away_score"] += ("score B", "goals B", "team B score", "team B goals")
_GOALS["away_score"] += ("v goal", "v goals")

# A nested JSON field goes by its path, and a field beside the list of matches by `parent.`.
HEADERS: Mapping[str, tuple[str, ...]] = {
    **{name: (name,) for name in content(SCHEMA)},
    "date": _words(
        "date, match date, game date, datetime, utc date, utc time, kickoff, match datetime, "
        "fixture date, date event, date gmt, start date, played on, when, kickoff date, datum, "
        "spieldatum, fecha, data, data meczu, dato, tarih, дата, parent.date"
    ),
    **_translated("team", _TEAMS),
    "fixture": _words(
        "fixture, match, game, teams, matchup, pairing, begegnung, paarung, spiel, partido, jogo, "
        "partita, rencontre, wedstrijd, mecz"
    ),
    **_translated("score", _GOALS),
    "score": _words(
        "score, final score, full time, FT, score str, result, FT score, score.fulltime, score.ft, "
        "ergebnis, endstand, resultat, marcador, placar, resultado, risultato, uitslag, wynik, "
        "výsledek, skor, sonuç, счёт"
    ),
    **sides(
        "aet",
        "{side} goals aet, {side} score aet, {side} et, {side} goals et, {s}GET, score {n} et",
    ),
    **sides(
        "penalties",
        "{side} pens, pens {side}, penalties {side}, {side} shootout, {side} pen, score {n} p, "
        "{side} penalty score, score.penalty.{side}, score.penalties.{side}",
    ),
    "penalties": _words("penalties, pens, shootout"),
    "shootout_winner": _words("shootout_winner, penalty winner, penalties winner, pens winner"),
    "winner": ("winner",),
    "notes": _words(
        "notes, note, remarks, remark, comments, comment, win conditions, info, bemerkung, "
        "anmerkung, notas, observaciones, estado, remarques, statut, stato, opmerking, uwagi"
    ),
    "finished": _words("finished, played, completed, is finished, is played, status.finished"),
    "extra_time": ("extra_time", "aet", "overtime", "ot", "ot/so"),
    "status": _words("status, match status, current status, fixture.status.short, status.short"),
    "tournament": _words(
        "tournament, competition, div, division, league, comp, competition name, league name, "
        "tournament name, competition.competition name, wettbewerb, liga, competición, "
        "competizione, campeonato, parent.competition, parent.league, parent.competition.name"
    ),
    "season": _words(
        "season, season name, season.season name, league.season, saison, temporada, stagione, "
        "seizoen, sezon, parent.season"
    ),
    "round": _words(
        "round, round number, matchday, matchweek, gameweek, wk, week, spieltag, runde, jornada, "
        "journée, giornata, rodada, speelronde, kolejka, rounds.name, parent.round, "
        "parent.matchday, stage"
    ),
    "stage": _words(
        "stage, phase, stage name, competition stage, competition stage.name, fase, faza, "
        "parent.stage"
    ),
    "group": _words("group, group name, gruppe, grupo, groupe, girone, poule, grupa, groups.name"),
    "sex": _words(
        "sex, gender, m/f, m/w, geschlecht, sexe, sexo, sesso, geslacht, płeć, competition gender, "
        "home team.home team gender, parent.gender"
    ),
    "age_group": _words("age group, age category, age level, age, altersklasse"),
    "category": _words("category, team type, class, kategorie, catégorie, categoria, kategoria"),
    "neutral": _words("neutral, neutral venue, neutral ground, is neutral, neutral site"),
    **sides("xg", "xg {side}, {s}xG, expected goals {side}, xg {n}, {side} expected goals"),
    **sides("shots_on_target", "shots on target {side}"),
}

# A team log's columns, each with the one that it fills when the team is at home.
LOG_HEADERS: Mapping[str, tuple[str, tuple[str, ...]]] = {
    "team": ("home_team", _words("team, team name, squad, club, mannschaft, equipo, équipe")),
    "opponent": (
        "away_team",
        _words("opponent, opponents, opp, opposition, opponent name, gegner, rival, adversaire"),
    ),
    "goals_for": (
        "home_score",
        _words("goals for, GF, for, F, scored, goals scored, team score, goals, tore"),
    ),
    "goals_against": (
        "away_score",
        _words(
            "goals against, GA, against, A, conceded, goals conceded, opponent score, opp score, "
            "opponent goals, opp goals, gegentore, GC"
        ),
    ),
    "xg_for": ("home_xg", _words("xg for, xG, xGF")),
    "xg_against": ("away_xg", _words("xg against, xGA")),
    "venue": (
        "venue",
        _words("venue, H/A, H/A/N, home/away, home or away, is home, home, location, ground, side"),
    ),
}
