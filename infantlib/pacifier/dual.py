"""Arrays that carry their own derivatives, so that a motive needs none written.

This is automatic differentiation in forward mode. A motive has two inputs to be differentiated by and a handful of
operations, and there PyTorch's autograd would cost more than the rest of the step.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy.special import expit

_Rule = Callable[..., Any]


def _unchanged(slope: Any, *_: Any) -> Any:
    return slope


def _steep(derivative: _Rule) -> _Rule:
    """For a derivative that can be infinite, as a square root's is at silence. What had no slope still has none."""

    def rule(slope: Any, *values: Any) -> Any:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(slope == 0, 0, slope * derivative(*values))

    return rule


# For each argument of a function: the slope of the result, from that argument's slope, the result and the arguments.
_CHAIN_RULES: Mapping[np.ufunc, tuple[_Rule, ...]] = {
    np.add: (_unchanged, _unchanged),
    np.subtract: (_unchanged, lambda slope, *_: -slope),
    np.multiply: (lambda slope, _, x, y: slope * y, lambda slope, _, x, y: slope * x),
    np.divide: (lambda slope, _, x, y: slope / y, lambda slope, z, x, y: -slope * z / y),
    np.power: (_steep(lambda _, x, y: y * x ** (y - 1)), _steep(lambda z, x, _: z * np.log(x))),
    np.positive: (_unchanged,),
    np.negative: (lambda slope, *_: -slope,),
    np.absolute: (lambda slope, _, x: slope * np.sign(x),),
    np.square: (lambda slope, _, x: 2 * slope * x,),
    np.sqrt: (_steep(lambda z, _: 0.5 / z),),
    np.exp: (lambda slope, z, _: slope * z,),
    np.log: (_steep(lambda _, x: 1 / x),),
    np.log2: (_steep(lambda _, x: 1 / (x * np.log(2))),),
    np.log1p: (_steep(lambda _, x: 1 / (1 + x)),),
    np.sin: (lambda slope, _, x: slope * np.cos(x),),
    np.cos: (lambda slope, _, x: -slope * np.sin(x),),
    np.tanh: (lambda slope, z, _: slope * (1 - z**2),),
    expit: (lambda slope, z, _: slope * z * (1 - z),),
    # A tie shares the slope, as in PyTorch.
    np.maximum: (
        lambda slope, _, x, y: slope * np.heaviside(x - y, 0.5),
        lambda slope, _, x, y: slope * np.heaviside(y - x, 0.5),
    ),
    np.minimum: (
        lambda slope, _, x, y: slope * np.heaviside(y - x, 0.5),
        lambda slope, _, x, y: slope * np.heaviside(x - y, 0.5),
    ),
}
_FLAT = {np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal, np.sign, np.floor, np.ceil}


class Dual(NDArrayOperatorsMixin):
    """An array ``value``, with its ``slopes`` by the name of each input that it depends on. It is never changed."""

    __slots__ = ("slopes", "value")

    def __init__(self, value: Any, slopes: dict[str, Any]) -> None:
        self.value, self.slopes = value, slopes

    def __array_ufunc__(self, function: np.ufunc, method: str, *arguments: Any, **options: Any) -> Any:
        # ``x += y`` arrives with ``out=(x,)``, and is answered with a new array.
        if method != "__call__" or (options and (options.keys() != {"out"} or options["out"][0] is not arguments[0])):
            raise _unsupported(f"this use of {function.__name__}")
        _check_alignment(arguments)
        values = [each.value if type(each) is Dual else each for each in arguments]
        if function in _FLAT:
            return function(*values)
        result = Dual(function(*values), {})
        for place, argument in enumerate(arguments):
            for name, slope in argument.slopes.items() if type(argument) is Dual else ():
                if function not in _CHAIN_RULES:
                    raise _unsupported(function.__name__)
                part = _CHAIN_RULES[function][place](slope, result.value, *values)
                result.slopes[name] = result.slopes[name] + part if name in result.slopes else part
        return result

    def __array_function__(self, function: Callable, _types: Any, arguments: Any, options: Any) -> Any:
        if function not in _FUNCTIONS:
            raise _unsupported(function.__name__)
        return _FUNCTIONS[function](*arguments, **options)

    # The next three are short cuts, for the operations of the paper's motives, which every step of every study takes.

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int or exponent != 2:
            return np.power(self, exponent)
        twice = self.value + self.value
        return Dual(self.value * self.value, {name: twice * slope for name, slope in self.slopes.items()})

    def __sub__(self, other: Any) -> Any:
        if type(other) is not Dual or other.slopes or other.value.ndim != self.value.ndim:
            return np.subtract(self, other)
        return Dual(self.value - other.value, self.slopes)

    def __rsub__(self, other: Any) -> Any:
        return Dual(other - self.value, {name: -slope for name, slope in self.slopes.items()})

    def __getitem__(self, index: Any) -> Dual:
        first = index[0] if isinstance(index, tuple) else index
        if not isinstance(first, slice) or first != slice(None):
            raise IndexError("The first axis is the infants, who share nothing. Index as in memory[:, -1].")
        return self._linear(lambda array: array[index])

    def __len__(self) -> int:
        return len(self.value)

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        raise _unsupported("a plain array")

    def __float__(self) -> float:
        raise TypeError("A motive is given many infants at once. Use NumPy's functions, such as np.exp for math.exp.")

    def __bool__(self) -> bool:
        raise TypeError("A motive is given many infants at once. Use np.where in place of if.")

    def __repr__(self) -> str:
        return f"Dual({self.value!r})"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return _clip(self, min, max)

    def sum(self, axis: int | None = None) -> Dual:
        return self._linear(lambda array: array.sum(_within_an_infant(array, axis)))

    def mean(self, axis: int | None = None) -> Dual:
        return self._linear(lambda array: array.mean(_within_an_infant(array, axis)))

    def std(self, axis: int | None = None) -> Dual:
        mean = self.mean(axis)._linear(lambda array: np.expand_dims(array, _within_an_infant(self.value, axis)))
        return ((self - mean) ** 2).mean(axis) ** 0.5

    def min(self, axis: int | None = None) -> Dual:
        return -(-self).max(axis)

    def max(self, axis: int | None = None) -> Dual:
        largest = self.value.max(_within_an_infant(self.value, axis), keepdims=True)
        tied = self.value == largest  # these share the slope, as in PyTorch
        shares = tied / tied.sum(axis, keepdims=True)
        return Dual(largest.squeeze(axis), (self * shares).sum(axis).slopes)

    def _linear(self, function: Callable[[np.ndarray], Any]) -> Dual:
        slopes = {name: function(np.broadcast_to(slope, self.value.shape)) for name, slope in self.slopes.items()}
        return Dual(function(self.value), slopes)


def as_dual(array: Any) -> Dual:
    """Anything that is not a :class:`Dual` yet has no slopes."""
    return array if type(array) is Dual else Dual(array, {})


def _where(condition: Any, *choices: Any) -> Dual:
    _check_alignment((condition, *choices))
    chosen, (first, second) = as_dual(condition).value, map(as_dual, choices)
    names = first.slopes | second.slopes
    slopes = {name: np.where(chosen, first.slopes.get(name, 0), second.slopes.get(name, 0)) for name in names}
    return Dual(np.where(chosen, first.value, second.value), slopes)


def _clip(array: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    array = array if low is None else np.where(array < low, low, array)
    return array if high is None else np.where(array > high, high, array)


_FUNCTIONS: dict[Any, Any] = {np.where: _where, np.clip: _clip}
_FUNCTIONS |= {getattr(np, name): getattr(Dual, name) for name in ("sum", "mean", "std", "min", "max")}


def _check_alignment(arguments: Sequence[Any]) -> None:
    """NumPy would line a vector of infants up with the last axis of a memory, and mix them whenever the sizes fit."""
    most = max(np.ndim(as_dual(each).value) for each in arguments)
    if any(type(each) is Dual and 0 < np.ndim(each.value) < most for each in arguments):
        raise ValueError(
            "The first axis is the infants, who share nothing. Add an axis, as in sound[:, None] - memory."
        )


def _within_an_infant(array: np.ndarray, axis: int | None) -> int:
    if axis is None or axis % array.ndim == 0:
        raise ValueError("The first axis is the infants, who share nothing. Give axis=1.")
    return axis


def _unsupported(what: str) -> TypeError:
    names = sorted(function.__name__ for function in (*_CHAIN_RULES, *_FUNCTIONS))
    return TypeError(
        f"A slope cannot be followed through {what}. Use x.value for numbers with no slope, or: {', '.join(names)}."
    )
