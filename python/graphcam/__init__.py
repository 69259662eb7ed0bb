"""Run a graph neural network with its explanation, bit for bit as on a microcontroller.

    model = graphcam.from_torch(module, examples)
    model.explain(data).cam
    model.save("model.gcam")

Loading and running a model need numpy alone. `from_torch` and `graphcam.pyg` need PyTorch Geometric.
"""

import importlib
from types import ModuleType

from ._convert import from_torch
from ._core import VERSION as __version__
from ._core import Explanation, Mismatch
from ._errors import UnsupportedModel
from ._explanations import Explanations
from ._model import Model, load
from ._molecules import from_smiles
from ._reasons import Patterns

__all__ = [
    "Explanation",
    "Explanations",
    "Mismatch",
    "Model",
    "Patterns",
    "UnsupportedModel",
    "__version__",
    "from_smiles",
    "from_torch",
    "load",
]


def __getattr__(name: str) -> ModuleType:
    if name == "pyg":
        return importlib.import_module(".pyg", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
