"""What supposed results would teach us about the errors of the ratings."""

from collections.abc import Callable

import numpy as np

from formbook.arrays import Floats, Indices
from formbook.competitions.conditions import Condition
from formbook.goals.error_factors import cholesky
from formbook.goals.scores import Rates

_NODES = 21
_LEAST_CHANCE = 1e-9  # where the grid of scores ends


class Posterior:
    """The errors are `bias + factor z`, for standard normal z.

    Both have a row for each attack, then each defence, of each period if there are several. A
    match's `sides` are the rows of its two attacks. Sums go by einsum, which starts no threads.
    """

    def __init__(self, errors: Floats) -> None:
        self._shape, self._teams = errors.shape, errors.shape[-2] // 2
        self._prior = self._factor = errors.reshape(np.prod(errors.shape[:-1]), errors.shape[-1])
        self._bias = np.zeros(len(self._prior))
        self.chances: list[float] = []  # of each condition, given those before it

    @property
    def errors(self) -> Floats:
        return self._factor.reshape(self._shape)

    @property
    def bias(self) -> Floats:
        return self._bias.reshape(self._shape[:-1])

    def observe(
        self, condition: Condition, sides: Indices, mean: Floats, chance: Callable[[Floats], Floats]
    ) -> None:
        """Take the normal with the posterior's mean and covariance, by Gauss-Hermite quadrature.

        `chance` is the condition's at any log rates. They depend on z only through the two
        standard normals w = plane z, so nothing else about z changes.
        """
        loading = self._of_rates(self._factor, sides)
        root = cholesky(np.einsum("ik,jk->ij", loading, loading))
        plane = np.einsum("ij,jk->ik", np.linalg.pinv(root), loading)
        points, weights = np.polynomial.hermite_e.hermegauss(_NODES)
        w = np.stack(np.meshgrid(points, points), axis=-1).reshape(-1, 2)
        rates = mean + self._of_rates(self._bias, sides) + np.einsum("ij,nj->ni", root, w)
        mass = np.outer(weights, weights).ravel() / weights.sum() ** 2 * chance(rates)
        if mass.sum() < _LEAST_CHANCE:
            raise condition.refusal("the model gives it under one chance in a billion.")
        self.chances.append(float(mass.sum()))

        centre = np.average(w, axis=0, weights=mass)
        spread = cholesky(np.einsum("n,ni,nj->ij", mass / mass.sum(), w - centre, w - centre))
        along = np.einsum("ck,ik->ci", self._factor, plane)
        self._bias = self._bias + np.einsum("ci,i->c", along, centre)
        self._factor = self._factor + np.einsum("ci,ij,jk->ck", along, spread - np.eye(2), plane)

    def shift(self, sides: Indices) -> Floats:
        """The change in the mean log rates of matches, whose sides are on the last axis."""
        return self._of_rates(self._bias, sides)

    def revise(self, rates: Rates, sides: Indices, keep: list[int]) -> Rates:
        """The forecasts of matches in this light, but for the rows to `keep`."""
        before, after = (self._of_rates(factor, sides) for factor in (self._prior, self._factor))
        change = np.einsum("nik,njk->nij", after, after) - np.einsum("nik,njk->nij", before, before)
        shift = self.shift(sides)
        shift[keep], change[keep] = 0, 0
        return Rates(rates.mean + shift, rates.covariance + change)

    def _of_rates(self, rows: Floats, sides: Indices) -> Floats:
        return np.asarray(rows[sides] - rows[sides[..., ::-1] + self._teams])
