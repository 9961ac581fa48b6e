"""The families of encoder whose graphs gonogo can build, and what each calls its parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Family:
    layer: str = "encoder.layer.{}."
    projections: tuple[str, ...] = ("attention.self.query", "attention.self.key", "attention.self.value")
    attention_out: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    widen: str = "intermediate.dense"
    narrow: str = "output.dense"
    output_norm: str = "output.LayerNorm"
    head: tuple[str, str, str] = ("pooler.dense", "Tanh", "classifier")
    """A classifier's first layer, its activation, and its last layer."""
    relative: bool = False


_ROBERTA = Family(head=("classifier.dense", "Tanh", "classifier.out_proj"))

FAMILIES = {
    "bert": Family(),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "distilbert": Family(
        layer="transformer.layer.{}.",
        projections=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        attention_out="attention.out_lin",
        attention_norm="sa_layer_norm",
        widen="ffn.lin1",
        narrow="ffn.lin2",
        output_norm="output_layer_norm",
        head=("pre_classifier", "Relu", "classifier"),
    ),
    "deberta-v2": Family(
        projections=("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"),
        head=("pooler.dense", "Gelu", "classifier"),
        relative=True,
    ),
}

_USUAL = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
_DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
}


def why_not_buildable(config: Mapping[str, Any]) -> str | None:
    """A setting that the graph would ignore must be refused, or the model would run and give wrong numbers."""
    kind = str(config.get("model_type"))
    if kind not in FAMILIES:
        return f"its architecture is {kind!r:.40}"
    odd = [key for key, usual in _USUAL.items() if config.get(key, usual) != usual]
    if FAMILIES[kind].relative:
        odd += [key for key, needed in _DEBERTA_V3.items() if config.get(key) != needed]
        terms = config.get("pos_att_type") or []
        fits = {
            "pos_att_type": set(terms.split("|") if isinstance(terms, str) else terms) == {"c2p", "p2c"},
            "position_buckets": config.get("position_buckets", 0) > 0,
            "conv_kernel_size": not config.get("conv_kernel_size"),
            "pooler_hidden_act": config.get("pooler_hidden_act", "gelu") == "gelu",
            "embedding_size": config.get("embedding_size") in (None, config.get("hidden_size")),
        }
        odd += [key for key, fit in fits.items() if not fit]
    return f"it is a {kind} with an unusual `{odd[0]}`" if odd else None


def layer_count(config: Mapping[str, Any]) -> int:
    return int(config.get("num_hidden_layers") or config.get("n_layers") or 0)


def first_position(config: Mapping[str, Any]) -> int:
    offset = config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet")
    return int(config.get("pad_token_id", 1)) + 1 if offset else 0


def longest_input(config: Mapping[str, Any]) -> int:
    return int(config.get("max_position_embeddings") or 512) - first_position(config)
