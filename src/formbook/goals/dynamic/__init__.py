"""The default match model: a Kalman filter over every team's strength. Begin at `model`."""

from formbook.goals.dynamic.model import Dynamic

__all__ = ["Dynamic"]
