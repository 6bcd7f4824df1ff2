"""The public function that forecasts one match."""

from formbook.api.signatures import takes
from formbook.forecasts.match_result import MatchForecast
from formbook.forecasts.single_match import MatchSpec, forecast_match


@takes(MatchSpec)
def match(spec: MatchSpec) -> MatchForecast:
    """Forecast one match: its result, scores, totals and handicaps.

    Args:
        home: The first team.
        away: The second team.
        results: Files or frames. With no pool or competition, they are used alone.
        neutral: Overrides the venue, which is that of a coming fixture between the two, else the
            competition's, else the first team's ground.
        competition: The tournament or league that the match belongs to.
        pool: Whose ratings to use. By default, the pool that knows both teams.
        odds: The match's own decimal odds, for home, draw and away.
        own_odds: How far the forecast moves toward those odds, from 0 to 1.
        margin: How their margin is removed: "shin", "power" or "proportional".
        minute: The minutes played of a match in progress: 63, "45+2", "HT", "FT", or to 120 in
            extra time. The chances are then those of the result at full time.
        score: The score at that minute, as "1-0" or (1, 0).
        red: "home", "away" or a team, for a side with a red card. A list names one for each card.
        events: A file or frame of its goals and red cards, which gives the `timeline`. It has
            `minute`, `team` and `event`, or lines such as "45+2' goal Japan". With `home_team`,
            `away_team` and `date` it may hold many matches, and `as_of` picks among their meetings.
        explain: Show how much strength, venue and each adjustment add to the chances.
        styles: An experiment's grid of playing styles, to show beside the explanation.
        as_of, model, dispersion, noise, rho, policies, feeds, sport: As for `forecast`.
        columns, dates, encoding, new_teams: As for `forecast`.

    Returns:
        A `MatchForecast`.

    Example:
        >>> game = fb.match("Japan", "Iran", neutral=True)
        >>> round(game.p_home + game.p_draw + game.p_away, 6)
        1.0
    """
    return forecast_match(spec)
