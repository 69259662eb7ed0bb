"""Holding a converted model against PyG in float64, and its CAM against autograd."""

import copy
import inspect

import numpy as np
import torch
from graphs import odd, ordinary
from torch import nn
from torch.overrides import TorchFunctionMode
from torch_geometric.data import Batch

import graphcam


class Forward(nn.Module):
    """`function(*parts, data)` as a module."""

    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, data):
        return self.function(*self.parts, data)


def seeded(make):
    """A module in which no bias, norm or ε is left at its neutral start."""
    torch.manual_seed(0)
    module = make().eval()
    for name, value in module.state_dict().items():
        if name.endswith("running_var") or (name.endswith("weight") and value.ndim == 1):
            value.uniform_(0.5, 1.5)
        elif name.endswith(("bias", "running_mean", "eps")):
            value.uniform_(-0.3, 0.3)
    return module


def run(module, graph):
    batch = Batch.from_data_list([graph]).apply(
        lambda t: t.double() if t.is_floating_point() else t
    )
    names = list(inspect.signature(module.forward).parameters)
    tensors = {
        name: batch[key] for name in names if (key := name.replace("batch_index", "batch")) in batch
    }
    torch.set_default_dtype(torch.float64)
    try:
        return module(batch) if names == ["data"] else module(**tensors)
    finally:
        torch.set_default_dtype(torch.float32)


class Readouts(TorchFunctionMode):
    """Cuts the gradient's way at every pooling, so that only a head's own slopes remain."""

    def __init__(self, nodes):
        super().__init__()
        self.nodes, self.pooled, self.logits = nodes, [], {}

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, args, kwargs = func.__name__, list(args), kwargs or {}
        if name.startswith(("scatter_add", "scatter_reduce")) and args[0].size(args[1]) == 1:
            self.cut(args, 3, args[1])
        elif (
            name in ("sum", "mean", "amax", "max")
            and (dim := kwargs.get("dim", [*args, None][1])) is not None
        ):
            self.cut(args, 0, dim)
        result = func(*args, **kwargs)
        if name in ("softmax", "log_softmax", "sigmoid"):
            self.logits[result.data_ptr()] = args[0], result
        return result

    def cut(self, args, place, dim):
        rows = args[place]
        is_of_nodes = isinstance(dim, int) and rows.size(dim) == self.nodes
        # A count of ones is no embedding.
        if (
            is_of_nodes
            and rows.is_floating_point()
            and (rows.requires_grad or len(rows.unique()) > 1)
        ):
            args[place] = rows.detach().requires_grad_()
            self.pooled.append((args[place], dim))


def autograd_cam(module, graph):
    with Readouts(graph.num_nodes) as seen:
        outputs = run(module, graph)
    logits, rows = (
        seen.logits.get(outputs.data_ptr(), [outputs])[0].flatten(),
        [h for h, _ in seen.pooled],
    )
    cam = torch.zeros(len(logits), graph.num_nodes, dtype=torch.float64)
    for output, logit in enumerate(logits):
        slopes = torch.autograd.grad(logit, rows, retain_graph=True, materialize_grads=True)
        for (h, dim), slope in zip(seen.pooled, slopes, strict=True):
            cam[output] += (h * slope).movedim(dim, 0).reshape(graph.num_nodes, -1).sum(1)
    return logits.detach().numpy(), cam.detach().numpy()


def assert_close(got, wanted, tolerance=2e-4):
    scale = max(1.0, np.abs(wanted).max(initial=0))
    np.testing.assert_allclose(
        np.reshape(got, np.shape(wanted)), wanted, rtol=0, atol=tolerance * scale
    )


def assert_agrees(module, model=None, graphs=None, cam=False):
    """On at least two thirds of the odd graphs the module has an answer, and on those they agree."""
    model, graphs = model or graphcam.from_torch(module, ordinary()), graphs or odd()
    double, compared = copy.deepcopy(module).double(), 0
    for graph in graphs:
        try:
            wanted = run(double, graph).detach().double().numpy()
        except (RuntimeError, ValueError, IndexError):
            continue
        if np.isfinite(wanted).all():
            compared += 1
            assert_close(model.predict(graph), wanted)
    assert 3 * compared >= 2 * len(graphs)
    if cam:
        # No width of these models is that of this graph, so a pooling is known by its length.
        logits, shares = autograd_cam(double, graphs[-1])
        why = model.explain(graphs[-1])
        assert np.abs(shares).max() > 0
        assert_close(why.logits, logits)
        assert_close(why.cam / np.abs(shares).max(), shares / np.abs(shares).max(), 1e-3)
        assert_close(why.offset, logits - shares.sum(1), 1e-3)
    return model
