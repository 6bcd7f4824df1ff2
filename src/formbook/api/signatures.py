"""Public functions whose arguments are those of a spec, declared there once."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Spec = TypeVar("Spec")
Answer = TypeVar("Answer")


def takes(
    make: Callable[Arguments, Spec],
) -> Callable[[Callable[[Spec], Answer]], Callable[Arguments, Answer]]:
    """Turn a function of one spec into a function of the spec's own arguments."""

    def decorate(function: Callable[[Spec], Answer]) -> Callable[Arguments, Answer]:
        @wraps(function, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
        def public(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
            return function(make(*args, **kwargs))

        answer = signature(function).return_annotation
        vars(public)["__signature__"] = signature(make).replace(return_annotation=answer)
        return public

    return decorate
