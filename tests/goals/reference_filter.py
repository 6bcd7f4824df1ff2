"""The dynamic model as docs/methods.md states it, written for clarity with no shared code.

It holds one dense covariance over everything, finds each mode with SciPy and differentiates
numerically. Each update ends by dropping the covariances that the model does not keep.
"""

from collections import Counter, defaultdict
from itertools import groupby

import numpy as np
from scipy.optimize import root


class Reference:
    def __init__(self, p):
        self.p, self.keys, self.last = p, [], {}
        self.mean, self.covariance = np.zeros(0), np.zeros((0, 0))
        self.company, self.met = {}, defaultdict(Counter)
        self.par, self.founded = 0.0, None

    def forecasts(self, matches):
        """Each row's log rates and their covariance. Rows are absorbed in the order given."""
        made = []
        for day, group in groupby(matches.to_dicts(), lambda row: row["date"]):
            rows, self.founded = list(group), self.founded or day
            veterans = set(self.company)
            for row in rows:
                self.advance(row, day)
            for row in rows:
                self.admit(row["home_team"], row["away_team"], veterans, day)
                self.admit(row["away_team"], row["home_team"], veterans, day)
                row["journey"] = self.journey(row)
                made.append(self.forecast(row))
            for row in rows:
                self.learn(row)
        return map(np.array, zip(*made, strict=True))

    def terms(self, row):
        """For each key: loading on the gap, on the total, prior mean, variance, lifetime, drift."""
        p, h, label = self.p, float(not row["neutral"]), row["tournament"]
        terms = {
            ("level", None): (0, 1, 0.2, 0.1, np.inf, p.level_drift),
            ("home", None): (h, 0, 0.15, 0.002, np.inf, p.home_drift),
            ("its level", label): (0, 1, 0, p.tournament_level_variance, np.inf, 0),
            ("its home", label): (h, 0, 0, p.tournament_home_variance, np.inf, 0),
        }
        for team, sign in ((row["home_team"], 1), (row["away_team"], -1)):
            terms["form", team] = (sign, 0, 0, p.form_variance, p.form_years, 0)
            terms["pace", team] = (0, 1, 0, p.pace_variance, p.pace_years, 0)
            terms["pace form", team] = (0, 1, 0, p.pace_form_variance, 1, 0)
            terms["ground", team] = (h, 0, 0, p.ground_variance, p.ground_years, 0)
        return terms

    def add(self, key, mean, variance, day):
        self.keys.append(key)
        self.mean, self.covariance = np.append(self.mean, mean), np.pad(self.covariance, (0, 1))
        self.covariance[-1, -1], self.last[key] = variance, day

    def elapse(self, key, day):
        years, self.last[key] = (day - self.last[key]).days / 365.25, day
        return self.keys.index(key), years

    def advance(self, row, day):
        p, m, c = self.p, self.mean, self.covariance
        for team in {row["home_team"], row["away_team"]} & set(self.company):
            i, years = self.elapse(("strength", team), day)
            standing = np.clip(m[i] - self.par, -2.5, 1.5)
            c[i, i] += p.strength_drift * years * np.exp(-p.weak_drift * standing)
            m[i] += (1 - np.exp(-p.reversion * years)) * (self.company[team] - m[i])
        for key, (_, _, mean, variance, lifetime, drift) in self.terms(row).items():
            if key not in self.keys:
                self.add(key, mean, variance, day)
            i, years = self.elapse(key, day)
            kept = np.exp(-years / lifetime)
            self.mean[i] = kept * self.mean[i] + (1 - kept) * mean
            self.covariance[i, i] *= kept**2
            self.covariance[i, i] += (1 - kept**2) * variance + drift * years

    def strength(self, team):
        return self.mean[self.keys.index(("strength", team))]

    def admit(self, team, opponent, veterans, day):
        if team in self.company:
            return
        p, late = self.p, (day - self.founded).days > 120
        mean = self.company[team] = self.par + late * p.debut_shift
        if opponent in veterans:
            company = self.company[team] = self.company[opponent]
            mean = p.debut_pull * self.strength(opponent) + (1 - p.debut_pull) * company
            mean += late * p.debut_shift
        self.add(("strength", team), mean, p.debut_variance if late else p.founder_variance, day)

    def distance(self, first, second):
        a, b = self.met[first], self.met[second]
        size = np.sqrt(a.total() * b.total())
        return (0.55 * size - sum(np.sqrt(a[team] * b[team]) for team in a)) / (size + 10)

    def journey(self, row):
        home, away, host = row["home_team"], row["away_team"], row["country"]
        if not row["neutral"]:
            return self.distance(away, home)
        return 0 if host in (home, away) else self.distance(away, host) - self.distance(home, host)

    def linear(self, row):
        """The gap and the total, and their loadings on the state."""
        p, loadings = self.p, np.zeros((2, len(self.keys)))
        for key, term in self.terms(row).items():
            loadings[:, self.keys.index(key)] = term[:2]
        scale = p.friendly_gap if row["tournament"] == "Friendly" else 1
        for team, sign in ((row["home_team"], 1), (row["away_team"], -1)):
            loadings[0, self.keys.index(("strength", team))] = sign * scale
        standing = self.standing(row)
        gap = p.travel * row["journey"] + p.home_standing * standing * (not row["neutral"])
        return loadings @ self.mean + [gap, p.level_standing * standing], loadings

    def standing(self, row):
        return (self.strength(row["home_team"]) + self.strength(row["away_team"])) / 2 - self.par

    def link(self, gap, total):
        gap = gap / np.sqrt(1 + self.p.saturation * gap**2)
        return total + self.p.mismatch * (np.sqrt(1 + gap**2) - 1) + np.array([gap, -gap])

    def forecast(self, row):
        point, loadings = self.linear(row)
        rated = [name in ("strength", "form", "pace", "pace form") for name, _ in self.keys]
        x = np.array([[1, 1], [-1, 1]]) @ (np.sign(loadings) * rated)
        return self.link(*point), x @ self.covariance @ x.T

    def learn(self, row):
        p, c, (point, loadings) = self.p, self.covariance, self.linear(row)
        # A complex step differentiates without the rounding error of a finite difference.
        x = (
            np.array([self.link(*(point + 1e-20j * e)).imag / 1e-20 for e in np.eye(2)]).T
            @ loadings
        )
        s = x @ c @ x.T + p.noise * np.eye(2)
        rate = np.exp(self.link(*point)) * (4 / 3 if row["extra_time"] else 1)
        rate *= np.exp((1 / (1 / np.diag(s) + rate) - p.noise) / 2)
        goals = np.array([row["home_score"], row["away_score"]], float)
        surprise = np.sign(goals[0] - goals[1])
        surprise -= np.tanh(0.8 * (rate[0] - rate[1]) / np.sqrt(rate.sum()))
        goals = np.minimum(goals, (np.sqrt(rate) + 2 * np.sqrt(1 + rate * np.diag(s))) ** 2)
        goals += p.result_bonus * surprise * np.array([1, -1])
        shift = root(lambda e: e - s @ (goals - rate * np.exp(e)), [0, 0], tol=1e-13).x

        home, away = row["home_team"], row["away_team"]
        for team, other in ((home, away), (away, home)):
            self.company[team] += 0.04 * (self.strength(other) - self.company[team])
            self.met[team].update({other: 1, team: 0.1})
        self.par += 0.001 * self.standing(row)
        self.mean = self.mean + c @ x.T @ np.linalg.solve(s, shift)
        c = c - c @ x.T @ np.linalg.solve(s + np.diag(np.exp(-shift) / rate), x @ c)
        joint = np.array([name == "strength" for name, _ in self.keys])
        self.covariance = c * (np.outer(joint, joint) | np.eye(len(c), dtype=bool))
