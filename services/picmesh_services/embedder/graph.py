"""Writes an ONNX graph whose weights go to disk as they come, and never add up in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Operand = str | NDArray[Any]
"""The name of a tensor in the graph, or a constant."""

_OPSETS = {"": 20, "com.microsoft": 1}
_IR_VERSION = 9
# Shapes and indices stay in the graph itself, where shape inference can read them.
_INLINE_BYTES = 2048
_ALIGNMENT = 4096


def ints(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


class Graph:
    """A graph on its way to `path`, with its weights in a file beside it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._weights = path.with_suffix(".weights")
        self._weights.write_bytes(b"")
        self._graph = onnx.GraphProto(name=path.stem)

    def input(self, name: str, dtype: type[np.generic], shape: Sequence[int]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        """Add an operator, such as "Add" or "com.microsoft.FastGelu", and name its output."""
        return self.ops(kind, 1, *operands, **attributes)[0]

    def ops(self, kind: str, outputs: int, *operands: Operand, **attributes: Any) -> list[str]:
        """Add an operator that has several outputs."""
        domain, _, kind = kind.rpartition(".")
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        names = [f"{kind}_{len(self._graph.node)}_{index}" for index in range(outputs)]
        self._graph.node.append(
            helper.make_node(kind, inputs, names, names[0], domain=domain, **attributes)
        )
        return names

    def save(self, outputs: Mapping[str, str]) -> None:
        """Finish the graph. `outputs` gives the tensor behind each public name."""
        for name, tensor in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [tensor], [name]))
            self._graph.output.append(helper.make_empty_tensor_value_info(name))
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=_IR_VERSION)
        self._path.write_bytes(model.SerializeToString())

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        if values.nbytes <= _INLINE_BYTES:
            self._graph.initializer.append(numpy_helper.from_array(values, name))
            return name
        with self._weights.open("ab") as file:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            place = {"location": self._weights.name, "offset": file.tell(), "length": values.nbytes}
            file.write(np.ascontiguousarray(values).data)
        tensor = self._graph.initializer.add(
            name=name,
            dims=values.shape,
            data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return name
