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

from formbook.errors import FormbookError
from formbook.goals.refitted.likelihood import log_likelihoods
from formbook.goals.refitted.regression import Design, Prior, Sample
from formbook.goals.scores import Floats

_FIRST_STEP, _LAST_STEP = 0.3, 0.01  # in posterior standard deviations
_TOLERANCE = 0.25  # likewise


class _Problem(NamedTuple):
    design: Design
    goals: Floats
    offset: Floats
    weight: Floats
    prior: Prior
    unit: Floats  # a guess at each posterior sd, which lets one step size suit every coefficient
    rho: float


def approximate(sample: Sample, prior: Prior, rho: float, steps: int) -> tuple[Floats, Floats]:
    """The posterior's means and standard deviations. Failure to converge is an error."""
    size, (slot, loading) = len(prior.mean), sample.design
    information = sample.weight[:, None] * ((sample.goals + 0.5)[..., None] * loading**2).sum(1)
    unit = (np.bincount(slot.ravel(), information.ravel(), size) + prior.sd**-2) ** -0.5
    problem = _Problem(
        Design(_padded(slot), _padded(loading)),
        _padded(sample.goals),
        _padded(np.log(sample.exposure)),
        _padded(sample.weight),
        Prior(_padded(prior.mean), _padded(prior.sd, 1)),
        _padded(unit, 1),
        rho,
    )
    earlier, later = np.asarray(_descend(problem, steps), np.float64)[..., :size]
    moved = np.sqrt(np.mean((later - earlier) ** 2, axis=1)).max()
    if not moved < _TOLERANCE:
        raise FormbookError(
            f"The model bayes did not converge in {steps} steps: its posterior was still moving by "
            f"{moved:.2f} standard deviations. Raise `steps` in a model file that extends it."
        )
    shift, log_scale = (earlier + later) / 2
    return prior.mean + unit * shift, unit * np.exp(log_scale)


def _padded(array: Any, value: float = 0) -> Any:
    """Rows added up to one of a few lengths, since JAX compiles anew for each."""
    step = max(256, 2 ** (len(array).bit_length() - 2))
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
    """The guide's parameters, averaged over each of the last two quarters of the steps."""
    optimiser = Adam(
        lambda step: _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** (step / steps), b2=0.99
    )
    svi = SVI(_model, _guide, optimiser, TraceMeanField_ELBO())

    def advance(state: Any, _: None) -> tuple[Any, Any]:
        state, _ = svi.update(state, problem)
        return state, svi.get_params(state)["posterior"]

    _, path = jax.lax.scan(advance, svi.init(jax.random.key(0), problem), length=steps)
    return path[-2 * (steps // 4) :].reshape(2, steps // 4, *path.shape[1:]).mean(axis=1)
