"""Mean-field variational inference for the Dixon-Coles posterior, by NumPyro."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro.distributions import Normal
from numpyro.infer import SVI, TraceMeanField_ELBO
from numpyro.optim import Adam

from formbook.arrays import Floats
from formbook.errors import FormbookError
from formbook.methods.refitted.likelihood import derivatives, log_likelihoods
from formbook.methods.refitted.regression import Design, Prior, TrainingSet

_FIRST_STEP, _LAST_STEP = 0.3, 0.01  # in posterior standard deviations
_TOLERANCE = 0.5  # likewise


class _Problem(NamedTuple):
    design: Design
    goals: Floats
    offset: Floats
    weight: Floats
    prior: Prior
    unit: Floats  # a guess at each posterior sd, which lets one step size suit every coefficient
    rho: float


def approximate(sample: TrainingSet, prior: Prior, rho: float, steps: int) -> tuple[Floats, Floats]:
    """The posterior's means and standard deviations. Failure to converge is an error."""
    size, (slot, loading) = len(prior.mean), sample.design
    information = sample.weight[:, None] * ((sample.goals + 0.5)[..., None] * loading**2).sum(1)
    unit = (np.bincount(slot.ravel(), information.ravel(), size) + prior.sd**-2) ** -0.5
    by_match = partial(_padded, least=1024)
    problem = _Problem(
        Design(by_match(slot), by_match(loading)),
        by_match(sample.goals),
        by_match(np.log(sample.exposure)),
        by_match(sample.weight),
        Prior(_padded(prior.mean), _padded(prior.sd, 1)),
        _padded(unit, 1),
        rho,
    )
    shift, log_scale = np.asarray(_descend(problem, steps), np.float64)[:, :size]
    mean, sd = prior.mean + unit * shift, unit * np.exp(log_scale)
    if not (left := _distance_left(sample, prior, rho, mean, sd)) < _TOLERANCE:
        raise FormbookError(
            f"The model bayes did not converge in {steps} steps: it stopped {left:.1f} standard "
            "deviations short. Raise `steps` in a model file that extends it."
        )
    return mean, sd


def _distance_left(
    sample: TrainingSet, prior: Prior, rho: float, mean: Floats, sd: Floats
) -> float:
    """The root mean square of the ELBO's slope in each mean, in posterior sds.

    The slope is analytic, so it does not vanish merely because the steps have become small.
    """
    variance = (sample.design.loading**2 * sd[sample.design.slot][:, None] ** 2).sum(axis=2)
    expected = sample._replace(exposure=sample.exposure * np.exp(variance / 2))
    slope = derivatives(expected, prior, np.append(mean, rho))[0][:-1]
    return float(np.sqrt(np.mean((slope * sd) ** 2)))


def _padded(array: Any, value: float = 0, least: int = 256) -> Any:
    """Rows added up to one of a few lengths, since JAX compiles anew for each."""
    step = max(least, 2 ** (len(array).bit_length() - 2))
    widths = [(0, -len(array) % step)] + [(0, 0)] * (array.ndim - 1)
    return np.pad(array, widths, constant_values=value)


def _model(p: _Problem) -> None:
    coefficients = numpyro.sample("coefficients", Normal(*p.prior).to_event(1))
    log_rates = (p.design.loading * coefficients[p.design.slot][:, None]).sum(axis=2) + p.offset
    numpyro.factor("scores", (p.weight * log_likelihoods(p.goals, log_rates, p.rho, jnp)).sum())


def _guide(p: _Problem) -> None:
    start = jnp.zeros((2, len(p.unit)))
    shift, log_scale = numpyro.param("posterior", start)
    posterior = Normal(p.prior.mean + p.unit * shift, p.unit * jnp.exp(log_scale))
    numpyro.sample("coefficients", posterior.to_event(1))


@partial(jax.jit, static_argnames="steps")
def _descend(problem: _Problem, steps: int) -> Any:
    """The guide's parameters, averaged over the second half of the steps."""
    optimiser = Adam(
        lambda step: _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** (step / steps), b2=0.99
    )
    svi = SVI(_model, _guide, optimiser, TraceMeanField_ELBO())

    def advance(state: Any, _: None) -> tuple[Any, Any]:
        state, _ = svi.update(state, problem)
        return state, svi.get_params(state)["posterior"]

    _, path = jax.lax.scan(advance, svi.init(jax.random.key(0), problem), length=steps)
    return path[steps // 2 :].mean(axis=0)
