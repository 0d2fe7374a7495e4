"""Reads the files that the npm package @mediapipe/face_mesh packs: TFLite networks, and a mean face."""

from __future__ import annotations

import json
import re
import struct
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

DETECTOR = "face_detection_short_range.tflite"
LANDMARKER = "face_landmark.tflite"
MEAN_FACE = "geometry_pipeline_metadata_landmarks.binarypb"


class Code(IntEnum):
    """The operators of TFLite's schema that the two networks use."""

    ADD = 0
    CONCATENATION = 2
    CONV_2D = 3
    DEPTHWISE_CONV_2D = 4
    DEQUANTIZE = 6
    MAX_POOL_2D = 17
    RELU = 19
    RESHAPE = 22
    PAD = 34
    PRELU = 54


@dataclass(frozen=True)
class Tensor:
    shape: tuple[int, ...]
    values: tuple[float, ...]  # empty unless it is a constant


@dataclass(frozen=True)
class Operator:
    code: Code
    inputs: tuple[int, ...]
    output: int
    stride: int = 1
    keeps_size: bool = False  # padding SAME


@dataclass(frozen=True)
class Graph:
    tensors: list[Tensor]
    operators: list[Operator]
    input: int
    outputs: tuple[int, ...]


@dataclass(frozen=True)
class _Table:
    """A table of FlatBuffers. Fields go by their numbers in the schema."""

    data: bytes
    start: int

    def _unpack(self, code: str, offset: int) -> int:
        return int(struct.unpack_from(f"<{code}", self.data, offset)[0])

    def _locate(self, field: int) -> int | None:
        vtable = self.start - self._unpack("i", self.start)
        entry = 2 * (field + 2)
        offset = self._unpack("H", vtable + entry) if entry < self._unpack("H", vtable) else 0
        return self.start + offset if offset else None

    def _vector(self, field: int) -> tuple[int, int]:
        """Where its items begin, and how many there are."""
        pointer = self._locate(field)
        if pointer is None:
            return 0, 0
        header = pointer + self._unpack("I", pointer)
        return header + 4, self._unpack("I", header)

    def scalar(self, field: int, code: str) -> int:
        place = self._locate(field)
        return 0 if place is None else self._unpack(code, place)

    def integers(self, field: int) -> tuple[int, ...]:
        first, count = self._vector(field)
        return struct.unpack_from(f"<{count}i", self.data, first)

    def blob(self, field: int) -> bytes:
        first, count = self._vector(field)
        return self.data[first : first + count]

    def child(self, field: int) -> _Table:
        return _Table(self.data, self._vector(field)[0] - 4)

    def children(self, field: int) -> list[_Table]:
        first, count = self._vector(field)
        return [_Table(self.data, item + self._unpack("I", item)) for item in range(first, first + 4 * count, 4)]


def unpack(package: Path, name: str) -> bytes:
    """One of the packed files, from the range that the package's loader script gives."""
    script = (package / "face_mesh_solution_packed_assets_loader.js").read_text()
    (listing,) = re.findall(r'\{"files": (\[.*?\])', script)
    (entry,) = (entry for entry in json.loads(listing) if entry["filename"].endswith(f"/{name}"))
    return (package / "face_mesh_solution_packed_assets.data").read_bytes()[entry["start"] : entry["end"]]


def read_graph(data: bytes) -> Graph:
    model = _Table(data, struct.unpack_from("<I", data)[0])
    codes = [Code(max(code.scalar(0, "b"), code.scalar(3, "i"))) for code in model.children(1)]
    (subgraph,) = model.children(2)
    buffers = model.children(4)

    tensors = []
    for tensor in subgraph.children(0):
        number = "fei"[tensor.scalar(1, "b")]  # FLOAT32, FLOAT16 or INT32
        content = buffers[tensor.scalar(2, "I")].blob(0)
        values = struct.unpack(f"<{len(content) // struct.calcsize(number)}{number}", content)
        tensors.append(Tensor(tensor.integers(0), values))

    operators = []
    for operator in subgraph.children(3):
        code, inputs, (output,) = codes[operator.scalar(0, "I")], operator.integers(1), operator.integers(2)
        if code in (Code.CONV_2D, Code.DEPTHWISE_CONV_2D, Code.MAX_POOL_2D):
            options = operator.child(4)
            operators.append(Operator(code, inputs, output, options.scalar(1, "i"), options.scalar(0, "b") == 0))
        else:
            operators.append(Operator(code, inputs, output))
    return Graph(tensors, operators, subgraph.integers(1)[0], subgraph.integers(2))


def read_mean_face(data: bytes, count: int) -> list[tuple[float, ...]]:
    """The points of a GeometryPipelineMetadata message, in centimetres. Each has x, y, z, u and v as tagged floats."""
    run = re.search(rb"(?:\x1d.{4}){%d}" % (5 * count), data, re.DOTALL)
    if not run:
        raise ValueError("the mean face has too few points")
    return [numbers[:3] for numbers in struct.iter_unpack("<" + 5 * "xf", run[0])]
