"""A model, as the runtime runs it."""

import json
import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np

from . import _core, _firmware, _graphs, _molecules, _reasons
from ._explanations import Explanations
from ._graphs import Floats
from ._schema import Schema

_CAUSES = {
    "clipping": "values were clipped; raise headroom, or pass row_shifts=True",
    "hubs": "hubs leave the other nodes too few bits; pass row_shifts=True",
    "ties": "the float model is all but undecided; train it further",
    "weights": "8-bit weights are too coarse; give more examples, or train with weight decay",
}


def load(path: str | PathLike[str]) -> "Model":
    """Opens a `.gcam` file, whichever way it was made."""
    return Model(_core.Model.open(path))


class Model:
    """A graph neural network that explains itself. It never changes, so threads may share it.

    Wherever a method takes `graphs`, they are a `Data`, a `Batch`, a networkx graph, a tuple
    `(x, edge_index)` or a dict of arrays, or any list, data set or loader of those. A model with a
    `featurizer` also takes a SMILES string, or a list or column of them.
    """

    __module__ = "graphcam"

    def __init__(self, contents: bytes | _core.Model) -> None:
        """From the bytes of a `.gcam` file, which `bytes(model)` gives."""
        self._core = contents if isinstance(contents, _core.Model) else _core.Model(contents)
        self._facts = facts = json.loads(self._core.describe())
        self._schema = Schema.of(facts)
        self._shortcut: Any = self._schema.shortcut
        #: Once `explain` has run, the class of the graphs that may take the shortcut.
        self._data_type: Any = None

    @property
    def classes(self) -> list[str]:
        """The name of each output: a class, a label or a target."""
        return list(self._facts["classes"])

    @property
    def task(self) -> str:
        """`classify`, `multi-label` or `regress`."""
        return str(self._facts["task"])

    @property
    def node_level(self) -> bool:
        """Whether each node has its own outputs. Such a model has no CAM."""
        return bool(self._facts["node_level"])

    @property
    def exact(self) -> bool:
        """Whether the head is linear, so that CAM is each node's exact share."""
        return bool(self._facts["exact"])

    @property
    def integer(self) -> bool:
        """Whether the model is quantised."""
        return bool(self._facts["integer"])

    @property
    def featurizer(self) -> str | None:
        """`ogb` or `pyg`, if the model takes SMILES."""
        return self._schema.featurizer[0] if self._schema.featurizer else None

    def fault(self, smiles: Any) -> str | None:
        """Why this model cannot take `smiles`, or None if it can. One bad string fails a whole list."""
        return _molecules.fault(smiles, self._schema.featurizer)

    @property
    def node_columns(self) -> list[str]:
        """The numbers that are read from each node, in the order in which a device takes them."""
        return self._schema.nodes.columns

    @property
    def edge_columns(self) -> list[str]:
        """The same for each edge, without its weight."""
        return self._schema.edges.columns

    @property
    def schema_hash(self) -> int:
        """A hash of the columns, labels and classes, by which firmware tells whether a model fits."""
        return int(self._facts["schema_hash"])

    @property
    def version(self) -> int:
        """The number that `with_version` or `graphcam stamp` gave it, or 0."""
        return int(self._facts["user_version"])

    def with_version(self, version: int) -> "Model":
        """This model with a number by which firmware can tell the newer of two."""
        if version not in range(1 << 32):
            raise ValueError(
                f"a version is a whole number from 0 to {(1 << 32) - 1}, not {version!r}"
            )
        return Model(self._core.with_user_version(version))

    def with_ranges(self, graphs: Any) -> "Model":
        """This model with the range of each column in `graphs`, which should be all of training.

        From then on, a result for inputs outside of those is flagged: here, and on every device.
        """
        return Model(self._core.with_ranges(self._read(graphs)))

    def out_of_range(self, graphs: Any) -> list[Any]:
        """The columns in which a graph is unlike those of training, or such a list for each graph.

        The keys are those of `graphcam explain --json`. A model without ranges finds none.
        """
        parts, is_alone = _graphs.read(self._schema, graphs)
        each = json.loads(self._core.out_of_range(parts))
        return list(each[0] if is_alone else each)

    def predict(self, graphs: Any = None, /, *arrays: Any, **named: Any) -> Floats:
        """What the module's `forward` returns, with a row for each graph, or for each node.

        One graph may also be given as `predict(x, edge_index, edge_attr=...)`.
        """
        if arrays or named:
            graphs = self._joined(graphs, arrays, named)
        return self._core.predict(self._read(graphs)).reshape(-1, len(self._facts["classes"]))

    def explain(self, graphs: Any = None, /, *arrays: Any, **named: Any) -> Any:
        """The `Explanation` of a graph, or the `Explanations` of a batch or a list.

        It takes what `predict` takes, and by name these options of `graphcam explain`:

        - `method`: "cam", "occlusion" or "shapley", which has `samples` and a `seed`
        - `output` and `versus`: the class and its rival, by number or name; `logit=True` for no rival
        - `edges=True` scores the edges too
        - `counterfactual=True` seeks edges to remove; in a regression, to cross a `threshold`
        - `node`: whose prediction is explained, under a node-level model
        """
        if type(graphs) is self._data_type and not (arrays or named):
            found = self._core.explain_one(self._shortcut, graphs._store._mapping)
            if found is not None:
                return found
        options = {key: named.pop(key) for key in _reasons.OPTIONS if key in named}
        node = options.get("node")
        if self.node_level and node is None:
            raise ValueError(
                "a node-level model pools nothing, so it has no CAM; give the node=... to explain"
            )
        if self._shortcut and not self.node_level:
            self._data_type = _graphs.data_type()
        given = self._joined(graphs, arrays, named) if arrays or named else graphs
        parts, is_alone = _graphs.read(self._schema, given)
        if options:
            question = json.dumps(_reasons.question(self._facts["classes"], options))
            name = None if node is None else str(node.item() if hasattr(node, "item") else node)
            each = self._core.ask(parts, question, name)
        else:
            each = self._core.explain(parts)
        return each[0] if is_alone else Explanations(each)

    def patterns(
        self,
        graphs: Any,
        output: int | str = -1,
        *,
        versus: int | str | None = None,
        against: bool = False,
        top: int = 10,
        radius: int | None = None,
        min_graphs: int | None = None,
        label_names: Mapping[Any, str] | None = None,
        y: Any = None,
    ) -> _reasons.Patterns:
        """The substructures that drive an `output`, by default the last, as by `graphcam patterns`.

        `y` has each graph's class, or its row of labels, if those are known.
        """
        classes = self.classes
        place = _reasons.place(classes, len(classes) - 1 if output == -1 else output) or 0
        numbers = {"top": top, "radius": radius, "min_graphs": min_graphs}
        options = {
            "class": place,
            "versus": _reasons.place(classes, versus),
            "against": bool(against),
            "label_names": {str(label): str(name) for label, name in (label_names or {}).items()},
            "belongs": None if y is None else _reasons.belongs(classes, self.task, place, y),
            **{name: _reasons.count(name, number) for name, number in numbers.items()},
        }
        found, warning = self._core.patterns(self._read(graphs), json.dumps(options))
        if warning:
            warnings.warn(f"{warning}, with against=True", RuntimeWarning, stacklevel=2)
        return _reasons.Patterns(*found)

    def compare_methods(
        self,
        graphs: Any,
        truth: Any = None,
        *,
        methods: Sequence[str] | None = None,
        output: int | str | None = None,
        nodes: Sequence[int] | None = None,
        top: float = 0.25,
        samples: int | None = None,
        seed: int | None = None,
    ) -> list[dict[str, Any]]:
        """Each method's fidelity on `graphs`, under the keys of `methods` in `graphcam eval --json`.

        `truth` adds plausibility: it has a mask of nodes for each graph, or one for all. A node-level
        model needs the `nodes` to explain, numbered as in a `Batch`.
        """
        if self.node_level == (nodes is None):
            raise ValueError(
                "give the nodes to explain if the model is a node-level one, else none"
            )
        chosen = [methods] if isinstance(methods, str) else methods
        options = {"output": output, "samples": samples, "seed": seed}
        asked = {
            "methods": [*map(_reasons.method, chosen or _reasons.METHODS[self.node_level :])],
            "question": _reasons.question(self.classes, options),
            "top": float(top) if np.isfinite(top) else 0.0,
            "truth": None if truth is None else np.hstack([*truth]).astype(bool).tolist(),
            "nodes": None if nodes is None else [_reasons.count("a node", node) for node in nodes],
        }
        return list(json.loads(self._core.compare_methods(self._read(graphs), json.dumps(asked))))

    def _joined(self, x: Any, arrays: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        if len(arrays) > 1:
            raise TypeError("after x and edge_index, name the arrays: edge_attr=..., batch=...")
        given = {"x": x, "edge_index": arrays[0] if arrays else None}
        return {key: array for key, array in given.items() if array is not None} | named

    def _read(self, graphs: Any) -> list[_core.Part]:
        return _graphs.read(self._schema, graphs)[0]

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a `.gcam` file in one step: a failure leaves an existing file as it was."""
        self._core.save(path)

    def quantize(
        self, examples: Any, *, headroom: float = 4.0, row_shifts: bool | None = None
    ) -> "Model":
        """The integer form of this model, calibrated on `examples`, as by `graphcam quantize`.

        It warns if the two models differ too much on those; `compare` judges on other graphs.
        """
        parts = self._read(examples)
        integer = self._core.quantize(parts, headroom, row_shifts)
        if cause := json.loads(self._core.compare(integer, parts))["likely_cause"]:
            message = "do not rely on this integer model, which is far from the float one"
            warnings.warn(f"{message}: {_CAUSES[cause]}", RuntimeWarning, stacklevel=2)
        return Model(integer)

    def compare(self, integer: "Model", graphs: Any) -> dict[str, Any]:
        """What the quantised form has lost, under the keys of `graphcam quantize --json`."""
        if not isinstance(integer, Model):
            raise TypeError(f"expected a graphcam.Model, and got {type(integer).__name__}")
        if (integer.classes, integer.node_level) != (self.classes, self.node_level):
            raise ValueError("the two models have different outputs; give one and its quantize()")
        return dict(json.loads(self._core.compare(integer._core, self._read(graphs))))

    def memory(
        self, nodes: int | None = None, edges: int | None = None, *, ram: int | None = None
    ) -> dict[str, int]:
        """The flash and RAM for graphs of up to so many nodes and undirected edges (two arcs each).

        With `ram`, in bytes, it finds the largest graph that fits. The keys are those of
        `graphcam inspect --json`.
        """
        if any(count is not None and count < 0 for count in (nodes, edges, ram)):
            raise ValueError("nodes, edges and ram cannot be negative")
        return dict(json.loads(self._core.memory(nodes, edges, ram)))

    def verify(
        self,
        graphs: Any,
        emulate: str | None = None,
        *,
        port: str | None = None,
        baud: int = 115_200,
        timeout: float = 10.0,
        firmware: str | PathLike[str] | None = None,
    ) -> dict[str, Any]:
        """Compares a device's results with the host's, and raises `Mismatch` if a bit differs.

        `emulate` is `cortex-m0`, `cortex-m4`, `cortex-m33`, `cortex-m55` or `riscv32`, which need
        QEMU, or `rp2040` or `wasm`, which need Node; `port` is the serial port of a board. The keys
        are those of `graphcam verify --json`.
        """
        parts = self._read(graphs)
        if emulate is not None and port is None:
            report = self._core.emulate(parts, emulate, firmware or _firmware.find())
        elif port is not None and emulate is None:
            report = self._core.verify_board(parts, port, baud, timeout)
        else:
            raise TypeError("give either emulate='cortex-m4' or the like, or a board's port")
        found = dict(json.loads(report))
        if found["skipped"]:
            message = f"{found['skipped']} graphs are too large for the device, and not verified"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return found

    def embed(
        self,
        path: str | PathLike[str] | None = None,
        *,
        format: Literal["c", "hex"] | None = None,
        name: str = "model",
        chip: str | None = None,
        address: int | None = None,
    ) -> str:
        """The model as a C header or as Intel HEX, which is also written to `path` if given.

        HEX needs a place in flash: an `address`, or the `chip` whose example firmware loads it.
        """
        if chip is not None and address is not None:
            raise TypeError("give a chip or an address, not both")
        if chip is not None:
            address = self._core.model_address(chip)
        is_hex = address is not None or Path(path or "").suffix in (".hex", ".ihex")
        kind = format or ("hex" if is_hex else "c")
        if kind == "hex" and address is not None and address in range(1 << 32):
            text = self._core.intel_hex(address)
        elif kind == "hex":
            raise ValueError("Intel HEX needs a place in flash; give a chip or a 32-bit address")
        elif kind == "c" and address is None:
            text = self._core.c_header(name)
        elif kind == "c":
            raise ValueError("the linker places a C array; leave out chip and address")
        else:
            raise ValueError(f"there is no format {format!r}; choose 'c' or 'hex'")
        if path is not None:
            _core.Model.write(path, text)
        return text

    def program(self) -> str:
        """The model's operations, a line each, as `graphcam inspect --program` prints them."""
        return self._core.program(outline=False)

    def __bytes__(self) -> bytes:
        return self._core.contents()

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes]]:
        return Model, (bytes(self),)

    def __repr__(self) -> str:
        return self._core.program(outline=True)
