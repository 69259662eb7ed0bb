"""Circular and hyperbolic functions, from `+ − × ÷`: so they have the same bits everywhere too."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from ..symbolic import lift
from .registry import define, operation


def _series(z: Any, coefficients: Sequence[float]) -> Any:
    total = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total = z * total + coefficient
    return total


def _wave(x: Any, phase: float) -> Any:
    """`sin(x + π phase)`, by Taylor's series within a quarter turn of a multiple of π."""
    half_turns = (x / math.pi + phase).round()
    # π in two parts, of which the first has so few bits that its multiples are exact.
    rest = x - (half_turns - phase) * 3.140625 - (half_turns - phase) * (math.pi - 3.140625)
    series = _series(rest * rest, [(-1) ** k / math.factorial(2 * k + 1) for k in range(6)])
    return rest * series * (1 - 2 * (half_turns % 2))


@operation("atan2 arctan2")
def atan2(y: Any, x: Any) -> Any:
    across, up = lift(x).abs(), lift(y).abs()
    ratio = torch.minimum(across, up) / torch.maximum(across, up).clamp(min=1e-37)
    # The tangent of half the angle is at most 0.42, where the series is short.
    half = ratio / (1 + (1 + ratio * ratio).sqrt())
    angle = half * _series(half * half, [2 * (-1) ** k / (2 * k + 1) for k in range(8)])
    angle = torch.where(up > across, math.pi / 2 - angle, angle)
    angle = torch.where(lift(x) < 0, math.pi - angle, angle)
    return torch.where(lift(y) < 0, -angle, angle)


define(
    {
        "sin": lambda x: _wave(x, 0),
        "cos": lambda x: _wave(x, 0.5),
        "tan": lambda x: x.sin() / x.cos(),
        "atan arctan": lambda x: atan2(x, 1.0),
        "asin arcsin": lambda x: atan2(x, ((1 - x) * (1 + x)).sqrt()),
        "acos arccos": lambda x: atan2(((1 - x) * (1 + x)).sqrt(), x),
        "sinh": lambda x: (x.expm1() - (-x).expm1()) / 2,
        "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
        "asinh arcsinh": lambda x: (x.abs() + (x * x + 1).sqrt()).log() * x.sign(),
        "atanh arctanh": lambda x: (x.log1p() - (-x).log1p()) / 2,
    }
)
