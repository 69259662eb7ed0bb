"""CAM as an algorithm of PyTorch Geometric's `Explainer`.

explainer = Explainer(
    module,
    algorithm=graphcam.pyg.CAMExplainer(),
    explanation_type="model",
    node_mask_type="object",
    model_config=dict(mode="multiclass_classification", task_level="graph", return_type="raw"),
)
explainer(data.x, data.edge_index, batch=data.batch).node_mask
"""

import inspect
import logging
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.explain import Explanation
from torch_geometric.explain.algorithm import ExplainerAlgorithm
from torch_geometric.explain.config import MaskType, ModelMode, ModelTaskLevel

from ._convert import from_torch
from ._model import Model
from ._trace.call import key_of

__all__ = ["CAMExplainer"]

_log = logging.getLogger(__name__)


class CAMExplainer(ExplainerAlgorithm):  # type: ignore[misc]
    """Explains a graph-level model by each node's share of the logit of the target class.

    The explanation's `cam` holds those shares with their signs, and `contrast` the same less those
    of the highest other class. PyG's metrics and plots take a mask to be from 0 to 1, so
    `node_mask` is the contrast's positive part over the largest in its graph, or the contrast
    itself if `signed`. An `edge_mask`, which the plots of a graph need, is the mean of the masks of
    an edge's ends.

    The module is converted at the first call, and again when its weights have changed. A `model`
    that is given is used in its place, such as a quantised one.
    """

    def __init__(self, model: Model | None = None, *, signed: bool = False) -> None:
        super().__init__()
        self._given, self._signed = model, signed
        self._converted: tuple[object, dict[str, Tensor], Model] | None = None

    def supports(self) -> bool:
        if self.model_config.task_level != ModelTaskLevel.graph:
            _log.error("CAMExplainer explains only models of whole graphs")
            return False
        if self.explainer_config.node_mask_type not in (MaskType.object, None):
            _log.error("CAMExplainer explains nodes, not features: use node_mask_type='object'")
            return False
        return True

    def forward(
        self,
        model: torch.nn.Module,
        x: Tensor,
        edge_index: Tensor,
        *,
        target: Tensor,
        index: int | Tensor | None = None,
        **kwargs: Any,
    ) -> Explanation:
        if not isinstance(x, Tensor):
            raise TypeError("CAMExplainer takes graphs of one kind of node")
        given = {"x": x, "edge_index": edge_index} | {key_of(k): v for k, v in kwargs.items()}
        each = self._model_of(model, given, kwargs).explain([given])
        chosen = range(len(each)) if index is None else torch.as_tensor(index).view(-1).tolist()
        targets = target.detach().cpu().reshape(len(each), -1).numpy()
        shares = [np.zeros(why.cam.shape[1], np.float32) for why in each]
        contrasts = list(shares)
        for graph in chosen:
            why = each[graph]
            direction = self._direction(targets[graph], len(why.logits))
            shares[graph] = contrasts[graph] = direction @ why.cam
            if direction.sum() == 1 and not direction.all():
                rival = np.where(direction, -np.inf, why.logits).argmax()
                contrasts[graph] = shares[graph] - why.cam[rival]
        masks = contrasts if self._signed else [_from_0_to_1(part) for part in contrasts]
        cam, contrast, mask = (
            torch.from_numpy(np.hstack(parts)).to(x.device)[:, None]
            for parts in (shares, contrasts, masks)
        )
        config = self.explainer_config
        return Explanation(
            cam=cam,
            contrast=contrast,
            node_mask=mask if config.node_mask_type else None,
            edge_mask=mask[edge_index, 0].mean(0) if config.edge_mask_type else None,
        )

    def _direction(self, target: Any, outputs: int) -> Any:
        """The weight of each output in what speaks for `target`."""
        mode = self.model_config.mode
        if mode == ModelMode.regression:
            return np.ones(outputs, np.float32)
        if mode == ModelMode.binary_classification and len(target) == outputs:
            return np.where(target > 0, 1, -1).astype(np.float32)
        if len(target) != 1 or target[0] not in range(outputs):
            raise ValueError(f"a graph's target is a class from 0 to {outputs - 1}, not {target}")
        return (np.arange(outputs) == target[0]).astype(np.float32)

    def _model_of(
        self, module: torch.nn.Module, given: dict[str, Any], kwargs: dict[str, Any]
    ) -> Model:
        if self._given is not None:
            return self._given
        # The Explainer passes the first two arguments by position, whatever they are called.
        first, second, *_ = [*inspect.signature(module.forward).parameters, "x", "edge_index"]
        tensors = {key: value for key, value in given.items() if isinstance(value, Tensor)}
        counts = {"batch_size", "num_nodes", "num_graphs"}
        fixed = {k: v for k, v in kwargs.items() if key_of(k) not in counts | {"batch", *tensors}}
        setting = (id(module), sorted(tensors), repr(fixed))
        state = {k: v.detach() for k, v in module.state_dict().items() if isinstance(v, Tensor)}
        if self._converted is not None:
            known, weights, model = self._converted
            if (known, weights.keys()) == (setting, state.keys()) and all(
                torch.equal(weights[name], state[name].cpu()) for name in state
            ):
                return model
        arguments = {first: "x", second: "edge_index"} | {k: key_of(k) for k in kwargs}
        arguments = {name: key for name, key in arguments.items() if name not in fixed}
        model = from_torch(module, [_first_graph(tensors)], arguments=arguments, constants=fixed)
        self._converted = (
            setting,
            {name: value.cpu().clone() for name, value in state.items()},
            model,
        )
        return model


def _from_0_to_1(shares: Any) -> Any:
    positive = shares.clip(min=0)
    return positive / (positive.max(initial=0) or 1)


def _first_graph(tensors: dict[str, Tensor]) -> Data:
    data = Data(**{key: value for key, value in tensors.items() if key not in ("batch", "ptr")})
    return data.subgraph(tensors["batch"] == 0) if "batch" in tensors else data
