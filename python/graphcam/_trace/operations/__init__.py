"""What each torch function adds to the program. Most are written in terms of simpler ones."""

from . import (  # noqa: F401
    activations,
    arithmetic,
    attention,
    basics,
    indexing,
    layout,
    norms,
    products,
    reductions,
    scattering,
    sequences,
    sorting,
    torch_scatter,
    trigonometry,
)
from .registry import HANDLERS

__all__ = ["HANDLERS"]
