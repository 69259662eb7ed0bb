"""From a PyTorch module to a model that has been held against it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from ._model import Model


def from_torch(
    module: Any,
    examples: Iterable[Any],
    *,
    classes: Sequence[str] | None = None,
    node_columns: Sequence[str] | None = None,
    edge_columns: Sequence[str] | None = None,
    task: Literal["classify", "multi-label", "regress"] | None = None,
    arguments: Mapping[str, str] | None = None,
    constants: Mapping[str, Any] | None = None,
    output: int | str | None = None,
    featurizer: Literal["ogb", "pyg"] | None = None,
) -> Model:
    """Converts what `module.forward` computes in eval mode, and checks the result against it.

    The module is left as it was.

    Args:
        module: A `torch.nn.Module`. Its `forward` takes one `Data`, or tensors that are named as
            the keys of one: `x`, `edge_index`, `edge_attr`, `edge_weight`, `batch`, `pos`, ...
        examples: A few graphs like those that it will see: a list of `Data`, a data set, a loader
            or a `Batch`. They show the shapes, and the first 64 serve for the check.
        classes: A name for each output.
        node_columns: A name for each column of `x`, and then of other tensors of the nodes.
        edge_columns: The same for `edge_attr`.
        task: What the outputs mean. By default it follows from a final softmax or sigmoid, the
            examples' `y`, and the number of outputs.
        arguments: For arguments of `forward` with other names, their keys, as in `{"h": "x"}`.
        constants: Arguments of `forward` that are the same for every graph.
        output: Which part to take, if `forward` returns a tuple or a dict.
        featurizer: Whose features of molecules the module was trained on: those of
            `ogb.utils.smiles2graph`, or of `torch_geometric.utils.from_smiles`. The model then
            takes SMILES strings, and the examples may be such strings too.

    Raises:
        UnsupportedModel: It does something that graphcam cannot, or the result did not agree.
    """
    try:
        from ._trace.convert import Options, convert
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "torch_geometric"):
            raise
        raise ImportError("from_torch needs torch and torch_geometric; install both") from error
    names = classes, node_columns, edge_columns
    options = Options(*names, task, arguments or {}, constants or {}, output, featurizer)
    return convert(module, examples, options)
