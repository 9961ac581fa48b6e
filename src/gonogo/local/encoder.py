"""The graph of a BERT, RoBERTa, DistilBERT or DeBERTa-v3 encoder, built from its weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gonogo.local.family import FAMILIES, first_position, layer_count, longest_input
from gonogo.local.graph import NUMBERS_FILE, Graph, Value
from gonogo.local.weights import Floats, Weights

INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def write_graph(
    path: Path, config: Mapping[str, Any], weights: Weights, *, classifier: bool, layers: int | None, int8: bool
) -> None:
    """A classifier's graph gives logits. Any other gives each token's state after `layers` layers, by default all."""
    with path.with_name(NUMBERS_FILE).open("wb") as numbers:
        graph = Graph(numbers)
        encoder = _Encoder(graph, config, weights, int8)
        states = encoder.embeddings()
        depth = layer_count(config) if layers is None else layers
        for number in range(depth):
            states = encoder.layer(states, number, only_first_token=classifier and number == depth - 1)
        if classifier:
            graph.save(path, INPUTS, encoder.head(states), "logits")
        else:
            graph.save(path, INPUTS, states, "last_hidden_state")


class _Encoder:
    def __init__(self, graph: Graph, config: Mapping[str, Any], weights: Weights, int8: bool) -> None:
        self.graph, self.op, self.config, self.weights, self.int8 = graph, graph.op, config, weights, int8
        self.family = FAMILIES[config["model_type"]]
        self.width = weights.shape("embeddings.word_embeddings.weight")[1]
        self.heads = int(config.get("num_attention_heads") or config["n_heads"])
        self.epsilon = float(config.get("layer_norm_eps", 1e-7 if self.family.relative else 1e-12))
        # DeBERTa's attention is a sum of three products, not one.
        self.scale = float((self.width // self.heads * (3 if self.family.relative else 1)) ** -0.5)
        self.length = self.op("Shape", "input_ids", start=1)
        padding = self.op("Sub", np.float32(1), self.op("Cast", "attention_mask", to=1))
        self.mask = self.op("Unsqueeze", self.op("Mul", padding, np.float32(-1e9)), [1, 2])

    def embeddings(self) -> Value:
        def table(name: str) -> Value:
            return self.graph.table(self.weights.shape(name), self.weights.pieces(name))

        total = self.op("Gather", table("embeddings.word_embeddings.weight"), "input_ids")
        if "embeddings.token_type_embeddings.weight" in self.weights:
            types = self.weights["embeddings.token_type_embeddings.weight"]
            total = self.op("Add", total, self.op("Gather", types, "token_type_ids") if len(types) > 1 else types)
        if not self.family.relative:
            positions = self.weights["embeddings.position_embeddings.weight"][first_position(self.config) :]
            total = self.op("Add", total, self.op("Slice", positions, [0], self.length))
        return self.norm(total, "embeddings.LayerNorm")

    def layer(self, states: Value, number: int, only_first_token: bool) -> Value:
        family, prefix, int8 = self.family, self.family.layer.format(number), self.int8
        attended = self.attention(states, prefix)
        if only_first_token:  # a classifier reads no other, which spares most of the last layer
            states, attended = (self.op("Slice", each, [0], [1], [1]) for each in (states, attended))
            int8 = False
        attended = self.linear(attended, prefix + family.attention_out, int8)
        states = self.norm(self.op("Add", attended, states), prefix + family.attention_norm)
        wide = self.op("Gelu", self.linear(states, prefix + family.widen, int8))
        narrow = self.linear(wide, prefix + family.narrow, int8)
        return self.norm(self.op("Add", narrow, states), prefix + family.output_norm)

    def head(self, states: Value) -> Value:
        first, activation, last = self.family.head
        return self.op("Squeeze", self.linear(self.op(activation, self.linear(states, first)), last), [1])

    def attention(self, states: Value, prefix: str) -> Value:
        names = [prefix + name for name in self.family.projections]
        query, key, value = (
            self.by_head(self.linear(states, name, self.int8, scale))
            for name, scale in zip(names, (self.scale, 1, 1), strict=True)
        )
        scores = self.op("FusedMatMul", query, key, transB=1)
        if self.family.relative:
            ahead = self.distance_vectors()
            to_positions = self.by_distance(query, self.projected(ahead[::-1], names[1], 1))
            from_positions = self.by_distance(key, self.projected(ahead, names[0], self.scale))
            scores = self.op("Add", scores, to_positions)
            scores = self.op("Add", scores, self.op("Transpose", from_positions, perm=[0, 1, 3, 2]))
        mixed = self.op("MatMul", self.op("Softmax", self.op("Add", scores, self.mask)), value)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, self.width])

    def by_head(self, x: Value) -> Value:
        split = self.op("Reshape", x, [0, 0, self.heads, self.width // self.heads])
        return self.op("Transpose", split, perm=[0, 2, 1, 3])

    def distance_vectors(self) -> Floats:
        """DeBERTa's vector for each distance from -longest to +longest. Far ones share logarithmic buckets."""
        longest, buckets = longest_input(self.config), self.config["position_buckets"]
        reach = self.config.get("max_relative_positions", -1)
        reach, near = reach if reach > 0 else longest, buckets // 2
        distances = np.arange(-longest, longest + 1)
        size = np.maximum(np.abs(distances), near)
        far = np.ceil(np.log(size / near) / np.log((reach - 1) / near) * (near - 1)) + near
        bucket = np.where(size <= near, distances, far * np.sign(distances)).astype(np.intp)
        table = self.weights["encoder.rel_embeddings.weight"]
        table = (table - table.mean(axis=1, keepdims=True)) / np.sqrt(table.var(axis=1, keepdims=True) + self.epsilon)
        table = table * self.weights["encoder.LayerNorm.weight"] + self.weights["encoder.LayerNorm.bias"]
        vectors: Floats = table[np.clip(bucket + buckets, 0, 2 * buckets - 1)]
        return vectors

    def projected(self, vectors: Floats, name: str, scale: float) -> Floats:
        """As [head, distance, feature]. It does not depend on the text, so it is worked out here and not in a run."""
        result = (vectors @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]) * np.float32(scale)
        return result.reshape(len(vectors), self.heads, -1).transpose(1, 0, 2)

    def by_distance(self, x: Value, table: Floats) -> Value:
        """result[i, j] = x[i] · table[middle + j - i].

        Each of n tokens is multiplied by 2n distances. Read again with rows one shorter, each row starts one place
        further to the left, which lines the distances up without a gather (the "skew" of Huang et al. 2018).
        """
        op, n, middle = self.op, self.length, [table.shape[1] // 2]
        products = op("FusedMatMul", x, op("Slice", table, op("Sub", middle, n), op("Add", middle, n), [1]), transB=1)
        flat = op("Slice", op("Reshape", products, [0, 0, -1]), n, [2**62], [2])
        return op("Slice", op("Reshape", flat, op("Concat", [0, 0], n, [-1], axis=0)), [0], n, [3])

    def linear(self, x: Value, name: str, int8: bool = False, scale: float = 1) -> Value:
        weight, bias = (self.weights[f"{name}.{part}"] * np.float32(scale) for part in ("weight", "bias"))
        return self.graph.linear(x, weight, bias, int8)

    def norm(self, x: Value, name: str) -> Value:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, gain, bias, epsilon=self.epsilon)
