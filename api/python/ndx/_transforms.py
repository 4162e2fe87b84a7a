"""fuse and the gradients, for ordinary functions.

A gradient is taken by a function's first argument, which is a tree: an array or a number, or lists,
tuples and dicts of trees. It has that argument's form.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from . import _core
from ._core import NDArray

__all__ = ["custom_gradient", "fuse", "grad", "hessian", "jacobian", "value_and_grad", "vjp"]

P = ParamSpec("P")
T = TypeVar("T")


def fuse(function: Callable[P, T]) -> Callable[P, T]:
    """A function that does just what this one does, with fewer passes over memory.

    It runs at every call, so branches, loops and captured values work as ever.
    """
    @wraps(function)
    def fused(*arguments: P.args, **named: P.kwargs) -> T:
        result: T = _core._call_fused(partial(function, *arguments, **named))
        return result
    return fused


def _leaves(tree: Any, model: Any) -> list[Any]:
    """Those of a tree in the form of the model, in the model's order."""
    if not isinstance(model, (dict, list, tuple)):
        return [tree]
    keys = model.keys() if isinstance(model, dict) else range(len(model))
    if isinstance(model, dict):
        fits = isinstance(tree, dict) and tree.keys() == keys
    else:
        fits = isinstance(tree, (list, tuple)) and len(tree) == len(model)
    if not fits:
        raise ValueError(f"vjp: a {type(tree).__name__} does not go with the result's "
                         f"{type(model).__name__} of {[*keys]}; give a gradient for each item")
    return [leaf for key in keys for leaf in _leaves(tree[key], model[key])]


def _rebuilt(model: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(model, dict):
        return {key: _rebuilt(item, leaves) for key, item in model.items()}
    if not isinstance(model, (list, tuple)):
        return next(leaves)
    items = [_rebuilt(item, leaves) for item in model]
    return getattr(model, "_make", type(model))(items)


def _in_form_of(model: Any, leaves: Iterable[Any]) -> Any:
    return _rebuilt(model, iter(leaves))


class _Call:
    """A call as _core makes it, on flat lists. It keeps the result."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...],
                 named: dict[str, Any]) -> None:
        if not arguments:
            raise TypeError("grad: there is no positional argument; give the one to take it by")
        self.at = _leaves(arguments[0], arguments[0])
        self.form = _in_form_of(arguments[0], [None] * len(self.at))
        self.function: Callable[[Any], Any] = (
            lambda x: function(x, *arguments[1:], **named))
        self.result: Any = None

    def __call__(self, leaves: list[NDArray]) -> list[Any]:
        self.result = self.function(_in_form_of(self.form, leaves))
        return _leaves(self.result, self.result)


def value_and_grad(function: Callable[P, Any]) -> Callable[P, tuple[NDArray, Any]]:
    """A function that gives this one's value, which is one real number, and its gradient."""
    def only_result(*arguments: Any, **named: Any) -> Any:
        result = function(*arguments, **named)
        if isinstance(result, (dict, list, tuple)):
            raise TypeError(f"grad: the result is a {type(result).__name__}; return one number, "
                            "or use vjp")
        return result

    @wraps(function)
    def both(*arguments: P.args, **named: P.kwargs) -> tuple[NDArray, Any]:
        call = _Call(only_result, arguments, named)
        value, *gradients = _core._value_and_gradients(call, call.at)
        return value[()], _in_form_of(call.form, gradients)
    return both


def grad(function: Callable[P, Any]) -> Callable[P, Any]:
    """A function that gives the gradient of this one by its first argument."""
    both = value_and_grad(function)

    @wraps(function)
    def gradient(*arguments: P.args, **named: P.kwargs) -> Any:
        return both(*arguments, **named)[1]
    return gradient


def vjp(function: Callable[P, T], /, *arguments: P.args,
        **named: P.kwargs) -> tuple[T, Callable[[Any], Any]]:
    """The result, and a function from a gradient by it to that by the first argument."""
    call = _Call(function, arguments, named)
    pull = _core._pullback_at(call, call.at)
    form, result = call.form, call.result
    result_form = _in_form_of(result, [None] * len(_leaves(result, result)))
    return result, lambda gradient: _in_form_of(form, pull(_leaves(gradient, result_form)))


def jacobian(function: Callable[P, Any]) -> Callable[P, Any]:
    """A function that gives each element's derivatives: the result's axes, then the argument's."""
    @wraps(function)
    def derivatives(*arguments: P.args, **named: P.kwargs) -> Any:
        call = _Call(function, arguments, named)
        rows = _core._jacobians(call, call.at)
        return _in_form_of(call.result, [_in_form_of(call.form, row) for row in rows])
    return derivatives


def hessian(function: Callable[P, Any]) -> Callable[P, Any]:
    """The jacobian of the gradient."""
    return jacobian(grad(function))


def custom_gradient(function: Callable[..., Any],
                    pullback: Callable[..., Any]) -> Callable[..., NDArray]:
    """Gives a function of arrays a gradient of its own. No gradient looks inside it.

    `pullback(gradient, result, *arguments)` gives the gradient by each argument, or by the only
    one. The function may hand its arguments to other libraries.
    """
    def pull(given: list[NDArray]) -> Any:
        found = pullback(*given)
        return found if isinstance(found, (list, tuple)) else [found]

    @wraps(function)
    def call(*arguments: Any) -> NDArray:
        return _core._call_with_gradient(lambda given: [function(*given)], pull, arguments)
    return call
