"""Arithmetic, comparisons and logic, place by place."""

import math
from typing import Any

import torch
from torch import Tensor

from .. import remedies
from ..refusal import Refusal
from ..state import cells, values
from ..symbolic import Symbolic, broadcast, elementwise, lift, promoted
from ..values import Domain, Value
from .registry import define, operation

#: From here on, every float is a whole number.
_WHOLE = 2.0**23


def binary(kind: str, a: Any, b: Any, dtype: torch.dtype | None = None) -> Symbolic:
    return elementwise(lambda a, b: values().binary(kind, a, b), a, b, dtype=dtype)


def unary(function: str, x: Any) -> Symbolic:
    return elementwise(lambda x: values().unary(function, x), x, dtype=torch.float32)


def _typed(x: Tensor, dtype: torch.dtype) -> Symbolic:
    return lift(x).with_cells(lift(x).cells, dtype)


@operation("add")
def add(a: Any, other: Any, alpha: Any = 1) -> Symbolic:
    if promoted([lift(a), lift(other)]) == torch.bool:
        return binary("Max", a, other)
    return binary("Add", a, other if alpha == 1 else binary("Mul", other, alpha))


@operation("div divide truediv true_divide")
def divide(a: Any, other: Any, rounding_mode: str | None = None) -> Tensor:
    quotient = binary("Div", a, other, torch.float32)
    if rounding_mode is None:
        return quotient
    whole = floor(quotient) if rounding_mode == "floor" else truncate(quotient)
    return _typed(whole, promoted([lift(a), lift(other)]))


@operation("pow float_power")
def power(x: Any, exponent: Any) -> Any:
    x, exponent = broadcast([lift(x), lift(exponent)])
    numbers = cells().numbers(exponent.cells)
    if numbers is not None and len(numbers.unique()) == 1:
        number = numbers.unique().item()
        if number < 0:
            return 1 / power(x, -number)
        if number == 0.5:
            return x.sqrt()
        if number.is_integer():
            dtype = promoted([x, exponent])
            half = power(x, number // 2) if number > 1 else lift(1)
            return binary("Mul", half * half, x if number % 2 else torch.ones_like(x), dtype)
    # Without the logarithm of 0, whose slope would spoil CAM.
    size = (choose(x == 0, 1.0, x.abs()).log() * exponent).exp()
    size = choose(x == 0, choose(exponent > 0, 0.0, math.inf), size)
    # Below 0 there are only whole powers.
    signed = choose(exponent == floor(exponent), size * (1 - 2 * (exponent % 2)), math.nan)
    return choose(exponent == 0, 1.0, choose(x < 0, signed, size))


@operation("round")
def nearest(x: Symbolic, decimals: int = 0) -> Any:
    """Halves go to the even number, as they do when a float has no bits left for them."""
    if decimals:
        return nearest(lift(x * 10.0**decimals)) / 10.0**decimals

    def rounded(size: Value) -> Value:
        if size.op == "Constant":
            return values().constant(size.tensors[0].round())
        return values().binary("Sub", values().binary("Add", size, _WHOLE), _WHOLE)

    size = x.abs()
    whole = torch.where(size < _WHOLE, elementwise(rounded, size) * x.sign(), x)
    return elementwise(values().without_slope, whole, dtype=x.dtype)


@operation("floor")
def floor(x: Symbolic) -> Any:
    return nearest(x) - (nearest(x) > x).long() if x.dtype.is_floating_point else x


@operation("trunc fix")
def truncate(x: Symbolic) -> Symbolic:
    def named(whole: Value, given: Value) -> Value:
        # An embedding then takes `given` itself, and the runtime sees to it that it is whole.
        return whole if whole.op == "Constant" else values().make("Truncated", [whole, given])

    return elementwise(named, floor(lift(x.abs())) * x.sign(), x)


@operation("eq")
def equal(first: Any, other: Any) -> Symbolic:
    a, b = broadcast([lift(first), lift(other)])
    ends = {value.setting for x in (a, b) if (value := x.only_value()) and value.op == "End"}
    if len(ends) == 2:
        is_loop = cells().of(values().make("Loop", domain=Domain.Arc))
        return a.with_cells(is_loop.expand(a.cells.shape).clone(), torch.bool)
    return binary("Equal", a, b, torch.bool)


@operation("logical_not")
def negate(x: Any) -> Symbolic:
    return binary("Equal", x, 0, torch.bool)


def _logical(kind: str) -> Any:
    return lambda a, other: binary(kind, lift(a).bool(), lift(other).bool(), torch.bool)


def _bitwise(handler: Any) -> Any:
    def checked(*operands: Any) -> Any:
        if promoted([lift(each) for each in operands]) != torch.bool:
            raise Refusal("it works on the bits of integers", remedies.LISTED)
        return handler(*operands)

    return checked


def _xor(a: Any, other: Any) -> Any:
    return lift(a).bool() != lift(other).bool()


def choose(condition: Any, yes: Any, no: Any) -> Symbolic:
    return elementwise(values().select, condition, yes, no, dtype=promoted([lift(yes), lift(no)]))


@operation("where")
def where(first: Any, *rest: Any, **named: Any) -> Any:
    if not rest and not named:
        return first.nonzero(as_tuple=True)
    second, third = (*rest, *named.values())
    # The method is `yes.where(condition, no)`.
    return (
        choose(first, second, third) if first.dtype == torch.bool else choose(second, first, third)
    )


@operation("clamp clip")
def clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    x = x if min is None else binary("Max", x, min)
    return x if max is None else binary("Min", x, max)


@operation("nan_to_num")
def nan_to_num(x: Symbolic, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    most = torch.finfo(torch.float32).max
    x = choose(x == math.inf, most if posinf is None else posinf, choose(x.isnan(), nan or 0, x))
    return choose(x == -math.inf, -most if neginf is None else neginf, x)


def _at_least(a: Any, other: Any) -> Any:
    """Not the opposite of `less`, as NaN is neither."""
    return binary("Greater", a, other, torch.bool) | equal(a, other)


define(
    {
        "sub subtract": lambda a, other, alpha=1: binary("Sub", a, binary("Mul", other, alpha)),
        "rsub": lambda a, other, alpha=1: binary("Sub", other, a * alpha),
        "mul multiply": lambda a, other: binary("Mul", a, other),
        "floordiv floor_divide": lambda a, other: divide(a, other, "floor"),
        "mod remainder": lambda a, other: a - divide(a, other, "floor") * other,
        "fmod": lambda a, other: a - divide(a, other, "trunc") * other,
        "neg negative": lambda x: x * -1,
        "pos positive": lambda x: x,
        "abs absolute": lambda x: binary("Max", x, -x),
        "sign sgn": lambda x: _typed((x > 0).long() - (x < 0).long(), x.dtype),
        "ceil": lambda x: -floor(-x),
        "frac": lambda x: x - truncate(x),
        "square": lambda x: x * x,
        "reciprocal": lambda x: divide(1, x),
        "sqrt": lambda x: unary("Sqrt", x),
        "rsqrt": lambda x: divide(1, x.sqrt()),
        "exp": lambda x: unary("Exp", x),
        "exp2": lambda x: (x * math.log(2)).exp(),
        "expm1": lambda x: choose(x.abs() < 0.01, x * (1 + x * (0.5 + x / 6)), x.exp() - 1),
        "log": lambda x: unary("Ln", x),
        "log1p": lambda x: choose(x.abs() < 0.01, x * (1 - x * (0.5 - x / 3)), (x + 1).log()),
        "log2": lambda x: x.log() / math.log(2),
        "log10": lambda x: x.log() / math.log(10),
        "logaddexp": lambda a, b: binary("Max", a, b) + unary("Softplus", -(a - b).abs()),
        "erf": lambda x: unary("Erf", x),
        "erfc": lambda x: 1 - x.erf(),
        "hypot": lambda a, b: (a * a + b * b).sqrt(),
        "lerp": lambda a, end, weight: a + (end - a) * weight,
        "addcmul": lambda x, a, b, value=1: x + a * b * value,
        "addcdiv": lambda x, a, b, value=1: x + a / b * value,
        "maximum": lambda a, other: binary("Max", a, other),
        "minimum": lambda a, other: binary("Min", a, other),
        "clamp_min": lambda x, min: clamp(x, min=min),
        "clamp_max": lambda x, max: clamp(x, max=max),
        "masked_fill": lambda x, mask, value: _typed(choose(mask, value, x), x.dtype),
        "ne not_equal": lambda a, other: negate(equal(a, other)),
        "gt greater": lambda a, other: binary("Greater", a, other, torch.bool),
        "lt less": lambda a, other: binary("Greater", other, a, torch.bool),
        "ge greater_equal": _at_least,
        "le less_equal": lambda a, other: _at_least(other, a),
        "isnan": lambda x: negate(equal(x, x)),
        "isinf": lambda x: x.abs() == math.inf,
        "isfinite": lambda x: x.abs() < math.inf,
        "logical_and": _logical("Min"),
        "logical_or": _logical("Max"),
        "logical_xor": _xor,
        "and bitwise_and": _bitwise(_logical("Min")),
        "or bitwise_or": _bitwise(_logical("Max")),
        "xor bitwise_xor": _bitwise(_xor),
        "invert bitwise_not": _bitwise(negate),
    }
)
