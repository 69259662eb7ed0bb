"""Layers over a sequence of fixed length, such as a node's samples or its layers' embeddings."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.nn.functional import linear, pad

from .. import remedies
from ..refusal import Refusal
from ..symbolic import lift
from .layout import along_channels
from .registry import Handler, define, operation


@operation("gru_cell")
def gru_cell(x: Any, h: Any, w_x: Any, w_h: Any, b_x: Any = None, b_h: Any = None) -> Any:
    given, kept = linear(x, w_x, b_x).chunk(3, -1), linear(h, w_h, b_h).chunk(3, -1)
    reset, update = ((given[gate] + kept[gate]).sigmoid() for gate in (0, 1))
    new = (given[2] + reset * kept[2]).tanh()
    return new + update * (h - new)


@operation("lstm_cell")
def lstm_cell(x: Any, state: Any, w_x: Any, w_h: Any, b_x: Any = None, b_h: Any = None) -> Any:
    take, keep, new, show = (linear(x, w_x, b_x) + linear(state[0], w_h, b_h)).chunk(4, -1)
    memory = keep.sigmoid() * state[1] + take.sigmoid() * new.tanh()
    return show.sigmoid() * memory.tanh(), memory


def _plain_cell(activation: Callable[[Any], Any]) -> Handler:
    return lambda x, h, w_x, w_h, b_x=None, b_h=None: activation(
        linear(x, w_x, b_x) + linear(h, w_h, b_h)
    )


def _recurrent(cell: Handler) -> Handler:
    def run(
        x: Any,
        start: Any,
        weights: Sequence[Any],
        has_biases: bool,
        layers: int,
        dropout: float,
        training: bool,
        both_ways: bool,
        batch_first: bool,
    ) -> Any:
        time, ways = int(batch_first), 1 + both_ways
        along_channels(lift(x), time, "its recurrent layer")
        each, steps, last = 4 if has_biases else 2, list(x.unbind(time)), []
        if len(weights) != each * layers * ways:
            raise Refusal("its LSTM has a projection", "leave out proj_size, and add a Linear")
        has_memory = isinstance(start, list | tuple)
        for layer in range(layers):
            outputs = []
            for way in range(ways):
                number, seen = layer * ways + way, []
                state = [part[number] for part in start] if has_memory else start[number]
                for step in steps[:: 1 - 2 * way]:
                    state = cell(step, state, *weights[number * each : (number + 1) * each])
                    seen.append(state[0] if has_memory else state)
                outputs.append(seen[:: 1 - 2 * way])
                last.append(state if has_memory else [state])
            steps = [torch.cat(parts, -1) for parts in zip(*outputs, strict=True)]
        return torch.stack(steps, time), *map(torch.stack, zip(*last, strict=True))

    return run


def _one(setting: Any) -> Any:
    return setting[0] if isinstance(setting, list | tuple) else setting


@operation("conv1d conv2d")
def convolve(
    x: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Any:
    """One of its directions may run over the nodes, if the kernel is 1 wide there."""
    directions = weight.ndim - 2
    channels = x.ndim - directions - 1
    for direction, size in enumerate(weight.shape[2:]):
        step, margin, gap = (
            given[direction % len(given)] if isinstance(given, list | tuple) else given
            for given in (stride, padding, dilation)
        )
        dim, reach = channels + 1 + direction, gap * (size - 1)
        margins = {"same": (reach // 2, reach - reach // 2), "valid": (0, 0)}.get(
            margin, (margin, margin)
        )
        x = pad(x.movedim(dim, -1), margins).movedim(-1, dim)
        x = x.unsqueeze(-1) if size == step == 1 else x.unfold(dim, reach + 1, step)[..., ::gap]
    windows = x.movedim(channels, -directions - 1).flatten(-directions - 1)
    biases = [None] * groups if bias is None else bias.chunk(groups)
    parts = zip(windows.chunk(groups, -1), weight.flatten(1).chunk(groups), biases, strict=True)
    return torch.cat([linear(*part) for part in parts], -1).movedim(-1, channels)


def _windows(x: Any, kernel_size: Any, stride: Any = None, *args: Any, **kwargs: Any) -> Any:
    settings = dict(zip(("padding", "dilation", "ceil_mode"), args, strict=False)) | kwargs
    if any(_one(settings.get(key)) for key in ("padding", "ceil_mode", "return_indices")) or (
        _one(settings.get("dilation", 1)) > 1
    ):
        raise Refusal("its pooling has padding, dilation or ceil_mode", remedies.LISTED)
    return x.unfold(-1, _one(kernel_size), _one(stride or kernel_size))


def _adaptive(join: Handler) -> Handler:
    def run(x: Any, output_size: Any, **_: Any) -> Any:
        if (parts := _one(output_size)) == 1:
            return join(x, -1, keepdim=True)
        size = int(x.size(-1))
        spans = [x[..., i * size // parts : -(-(i + 1) * size // parts)] for i in range(parts)]
        return torch.stack([join(span, -1) for span in spans], -1)

    return run


define(
    {
        "rnn_tanh_cell": _plain_cell(torch.tanh),
        "rnn_relu_cell": _plain_cell(torch.relu),
        "rnn_tanh": _recurrent(_plain_cell(torch.tanh)),
        "rnn_relu": _recurrent(_plain_cell(torch.relu)),
        "gru": _recurrent(gru_cell),
        "lstm": _recurrent(lstm_cell),
        "max_pool1d": lambda *args, **kwargs: _windows(*args, **kwargs).amax(-1),
        "avg_pool1d": lambda x, size, stride=None, padding=0, ceil_mode=False, *_: _windows(
            x, size, stride, padding, ceil_mode=ceil_mode
        ).mean(-1),
        "adaptive_avg_pool1d": _adaptive(torch.mean),
        "adaptive_max_pool1d": _adaptive(torch.amax),
    }
)
