"""The dynamic model's hyperparameters. Variances are of log scoring rates; time is in years."""

from typing import Annotated, NamedTuple

from formbook.goals.bounds import Within

Variance = Annotated[float, Within(1e-5, 2)]
Years = Annotated[float, Within(0.05, 200)]
Slope = Annotated[float, Within(-0.3, 0.3)]
Share = Annotated[float, Within(0, 1)]
Doubt = Annotated[float, Within(0, 4)]
Precision = Annotated[float, Within(0.2, 8)]


class Parameters(NamedTuple):
    """`[parameters]` in a file of the `dynamic` model, which docs/methods.md describes.

    Variances are of log scoring rates. "Par" is the mean strength of the teams that play, and a
    match's "standing" is its two teams' mean strength less par.
    """

    # Entering the pool
    founder_variance: Variance
    """The variance of a team that enters in a pool's first 120 days."""
    debut_variance: Variance
    """The variance of a later debutant."""
    debut_pull: Share
    """A debutant starts this share of the way from its first opponent's usual opposition to that
    opponent.
    """
    debut_shift: Annotated[float, Within(-1, 0.5)]
    """This is added to a later debutant's strength."""

    # Moving with time
    strength_drift: Variance
    """The variance that strength gains in a year, for a team at par."""
    weak_drift: Annotated[float, Within(-2, 2)]
    """That variance is multiplied by exp(-weak_drift * (strength - par))."""
    reversion: Annotated[float, Within(0, 0.2)]
    """The yearly rate at which strength is pulled towards the team's usual opposition."""
    form_variance: Variance
    """The variance of form, which is the part of strength that fades."""
    form_years: Years
    """The time over which form fades."""
    pace_variance: Variance
    """The variance of pace, which raises the goals of both sides."""
    pace_years: Years
    """The time over which pace fades."""
    pace_form_variance: Variance
    """The variance of a further pace that fades over a year."""

    # Scoring level
    level_drift: Variance
    """The yearly variance of the scoring level, which starts at 0.2."""
    level_standing: Slope
    """The change in the scoring level for each unit of standing."""
    tournament_level_variance: Variance
    """The variance of each competition's own scoring level."""

    # Home advantage
    home_drift: Variance
    """The yearly variance of home advantage, which starts at 0.15."""
    home_standing: Slope
    """The change in home advantage for each unit of standing."""
    ground_variance: Variance
    """The variance of each team's own home advantage."""
    ground_years: Years
    """The time over which that fades."""
    tournament_home_variance: Variance
    """The variance of each competition's own home advantage."""
    travel: Annotated[float, Within(-0.2, 0.6)]
    """The advantage for each unit by which the away side has come further. Distance is measured by
    how little two teams' past opponents overlap.
    """

    # From strength to goals
    friendly_gap: Annotated[float, Within(0.5, 1.5)]
    """The difference in strength is multiplied by this in a friendly."""
    saturation: Annotated[float, Within(0, 0.2)]
    """How much a far better side eases off: g = gap / sqrt(1 + saturation * gap^2)."""
    mismatch: Annotated[float, Within(-0.5, 0.5)]
    """Both log rates gain mismatch * (sqrt(1 + g^2) - 1)."""

    # Learning from a score
    noise: Variance
    """The extra variance of each log rate in a single match."""
    result_bonus: Share
    """This many goals, times the result less the expected result, move from one side to the other
    before a score is learned.
    """

    # Learning from other evidence
    shots_weight: Share
    """How far the score moves towards the goals that its shots imply."""
    on_target_weight: Share
    """The same, for shots on target."""
    shots_stretch: Annotated[float, Within(0.5, 3)]
    """Shots are first stretched about their mean by this factor."""
    shots_precision: Precision
    """A match with shots counts as this many matches."""
    xg_weight: Share
    """How far the score moves towards its xG."""
    xg_precision: Precision
    """A match with xG counts as this many matches."""
    odds_variance: Variance
    """The variance of the gap that a played match's odds imply."""
    odds_total_variance: Variance
    """The variance of the total that they imply."""
    odds_scale: Annotated[float, Within(0.7, 1.4)]
    """The odds' gap is multiplied by this."""
    odds_outliers: Share
    """How much less the odds are trusted when they are far from the forecast."""
    odds_reaction: Variance
    """A priced team's results move it as if its strength had this much more variance."""
    mispricing: Variance
    """The variance that a priced team keeps in forecasts, as the market can be wrong too."""

    # A new season
    persistence: Annotated[float, Within(0, 1.2)]
    """The share of its distance from its division's mean that a club keeps over a summer."""
    summer_variance: Variance
    """The variance that a club gains over a summer."""
    tier_variance: Variance
    """The starting variance of each division's level."""
    newcomer_variance: Variance
    """The variance of a club that starts afresh in a division."""
    promoted_share: Annotated[float, Within(0, 2)]
    """A promoted club's baseline is this share of the way from its new division's mean to that of
    its three weakest clubs.
    """
    relegated_share: Annotated[float, Within(0, 2)]
    """The same for a relegated club, towards the three strongest."""
    baseline_variance: Variance
    """The variance of that baseline, when it is blended with the club's own rating."""
    move_variance: Variance
    """The variance that a club gains by changing division."""
    promotion_shift: Slope
    """This is added to a promoted club's rating."""
    relegation_shift: Slope
    """This is added to a relegated club's rating."""

    # Adapting to a pool. A file may leave out these and the rest
    drift_doubt: Doubt = 0.0
    """The prior variance of a log factor on `strength_drift`, which each pool and division learns
    from its own results. 0 fixes the setting.
    """
    summer_doubt: Doubt = 0.0
    """The same, for `summer_variance`."""
    entry_doubt: Doubt = 0.0
    """The same, for the variance of founders and newcomers."""
    persistence_doubt: Annotated[float, Within(0, 0.1)] = 0.0
    """The same, for a shift of `persistence`."""

    # Many countries
    unseen_drift: Variance = 1e-5
    """The further yearly variance of a club whose league's results have stopped."""
    border_home: Slope = 0.0
    """The further home advantage when clubs of two countries meet."""
    border_travel: Slope = 0.0
    """The same, for each 1,000 km between their countries beyond 1,500."""

    # A side that played the day before
    back_to_back: Slope = 0.0
    """What a side loses by having played the day before."""
