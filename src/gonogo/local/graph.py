"""Writing an ONNX graph, with its numbers streamed to a second file, which the runtime maps and does not copy."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from gonogo.local.weights import Floats

NUMBERS_FILE = "numbers.bin"
_PAGE = 4096
_RUNTIMES_OWN = {"Gelu", "FusedMatMul", "MatMulIntegerToFloat"}
_ROTATED_TOGETHER = 64

Value = str
"""The name of a tensor in the graph."""


class Graph:
    def __init__(self, numbers: BinaryIO) -> None:
        self._numbers = numbers
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._quantised: dict[Value, tuple[Value, Value]] = {}

    def op(self, kind: str, *inputs: Value | NDArray[Any] | np.generic | list[int], **attributes: Any) -> Value:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        result = f"{kind}_{len(self._nodes)}"
        domain = "com.microsoft" if kind in _RUNTIMES_OWN else None
        self._nodes.append(helper.make_node(kind, names, [result], result, domain=domain, **attributes))
        return result

    def constant(self, value: NDArray[Any] | np.generic | list[int]) -> Value:
        array = np.asarray(value, np.int64 if isinstance(value, list) else None)
        if array.nbytes > _PAGE:
            return self.table(array.shape, [array], array.dtype)
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return str(self._constants[-1].name)

    def table(self, shape: Sequence[int], pieces: Iterable[NDArray[Any]], dtype: Any = np.float32) -> Value:
        self._numbers.write(bytes(-self._numbers.tell() % _PAGE))
        start = self._numbers.tell()
        for piece in pieces:
            self._numbers.write(piece.tobytes())
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        name = f"constant_{len(self._constants)}"
        tensor = TensorProto(name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, value in {"location": NUMBERS_FILE, "offset": start, "length": self._numbers.tell() - start}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name

    def linear(self, x: Value, weight: Floats, bias: Floats, int8: bool = False) -> Value:
        """x · weightᵀ + bias."""
        if not int8:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        # A few features are far larger than the rest, and would take up the integers' whole range. Turning inputs and
        # weights by one rotation spreads them out, and leaves the product as it was (Ashkboos et al. 2024, QuaRot).
        width = weight.shape[1]
        rotation = _hadamard(math.gcd(width, _ROTATED_TOGETHER))
        step, zero = np.float32(1 / 127), np.uint8(128)
        if x not in self._quantised:
            blocks = self.op("Reshape", x, [0, 0, -1, len(rotation)])
            turned = self.op("Reshape", self.op("MatMul", blocks, rotation.astype(np.float32)), [0, 0, width])
            # Each token has a scale of its own. The runtime's DynamicQuantizeMatMul has one for the whole batch, which
            # makes a text's result depend on its neighbours.
            largest = self.op("Max", self.op("ReduceMax", self.op("Abs", turned), axes=[-1]), np.float32(1e-12))
            self._quantised[x] = self.op("QuantizeLinear", self.op("Div", turned, largest), step, zero), largest
        integers, largest = self._quantised[x]
        rounded, steps = as_int8((weight.reshape(-1, len(rotation)) @ rotation).reshape(-1, width))
        product = self.op("MatMulIntegerToFloat", integers, rounded.T, step, steps, zero)
        return self.op("Add", self.op("Mul", product, largest), bias)

    def save(self, path: Path, inputs: Sequence[str], output: Value, output_name: str) -> None:
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [output], [output_name])],
            "encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "length"]) for name in inputs],
            [helper.make_tensor_value_info(output_name, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        path.write_bytes(helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString())


def as_int8(weight: NDArray[np.float64]) -> tuple[NDArray[np.int8], Floats]:
    """Integers, and the size of a step in each row.

    An x86 processor without VNNI multiplies two neighbouring weights by inputs of up to 255, and adds them in 16 bits.
    So neighbours must not add up to more than 128, or its results would differ from other processors'.
    """
    neighbours = np.abs(weight[:, 0::2] + weight[:, 1::2])
    steps = np.maximum(np.maximum(np.abs(weight).max(axis=1), neighbours.max(axis=1)), 1e-12) / 127
    return np.round(weight / steps[:, None]).astype(np.int8), steps.astype(np.float32)


def _hadamard(size: int) -> NDArray[np.float64]:
    """Sylvester's matrix, made orthogonal. `size` is a power of two."""
    numbers = np.arange(size)
    return np.where(np.bitwise_count(numbers[:, None] & numbers) % 2, -1.0, 1.0) / math.sqrt(size)
