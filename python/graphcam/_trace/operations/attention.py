"""Attention among a fixed number of tokens, or from those to a graph's nodes."""

import math
from typing import Any

import torch
from torch.nn.functional import linear

from .. import remedies
from ..refusal import Refusal
from .registry import operation


def _masked(scores: Any, mask: Any) -> Any:
    """`mask` is added, or is true where attention is barred."""
    if mask is None:
        return scores
    return scores.masked_fill(mask, -math.inf) if mask.dtype == torch.bool else scores + mask


@operation("scaled_dot_product_attention")
def attend(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
) -> Any:
    if dropout_p:
        raise Refusal("it drops out in eval mode too", "pass dropout_p only if self.training")
    scores = query @ key.mT * (query.size(-1) ** -0.5 if scale is None else scale)
    if is_causal:
        attn_mask = torch.ones(int(scores.size(-2)), int(scores.size(-1)), dtype=torch.bool).tril()
    allows = attn_mask is not None and attn_mask.dtype == torch.bool
    return _masked(scores, ~attn_mask if allows else attn_mask).softmax(-1) @ value


@operation("multi_head_attention_forward")
def multi_head(
    query: Any,
    key: Any,
    value: Any,
    width: int,
    heads: int,
    in_weight: Any,
    in_bias: Any,
    bias_k: Any,
    bias_v: Any,
    add_zero_attn: bool,
    dropout_p: float,
    out_weight: Any,
    out_bias: Any,
    **named: Any,
) -> Any:
    """The operands are `[token, batch, channel]`, or lack the batch."""
    mask, padding = named.get("attn_mask"), named.get("key_padding_mask")
    if bias_k is not None or add_zero_attn or (mask is not None and mask.ndim > 2):
        what = "its attention has add_bias_kv, add_zero_attn or a mask for each head"
        raise Refusal(what, remedies.LISTED)
    apart = [named.get(f"{name}_proj_weight") for name in "qkv"]
    weights: Any = apart if named.get("use_separate_proj_weight") else in_weight.chunk(3)
    biases = [None] * 3 if in_bias is None else in_bias.chunk(3)
    q, k, v = (
        linear(x, weight, bias).unflatten(-1, (heads, -1)).movedim(0, -2)
        for x, weight, bias in zip((query, key, value), weights, biases, strict=True)
    )
    scores = _masked(q @ k.mT * (width // heads) ** -0.5, mask)
    shares = _masked(scores, None if padding is None else padding[..., None, None, :]).softmax(-1)
    result = linear((shares @ v).movedim(-2, 0).flatten(-2), out_weight, out_bias)
    shown = shares.mean(-3) if named.get("average_attn_weights", True) else shares
    return result, shown if named.get("need_weights", True) else None
