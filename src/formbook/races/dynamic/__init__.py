"""The default race model: a skill filter, with two regressions that learn as races arrive."""

from formbook.races.dynamic.model import Dynamic

__all__ = ["Dynamic"]
