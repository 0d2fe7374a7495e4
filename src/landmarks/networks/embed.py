"""Turns MediaPipe's networks into the tables of landmarks/networks.h: embed.py PACKAGE OUTPUT.c

The weights go to a file beside the output, which the assembler includes.
"""

from __future__ import annotations

import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path

from tflite import DETECTOR, LANDMARKER, MEAN_FACE, Code, Graph, Operator, read_graph, read_mean_face, unpack

POINT_COUNT = 468
KINDS = {Code.CONV_2D: "CONVOLUTION", Code.DEPTHWISE_CONV_2D: "DEPTHWISE", Code.MAX_POOL_2D: "MAX_POOL"}


@dataclass
class Layer:
    """A filter, with the sum and the activation that follow it. Tensors go by their numbers in the graph."""

    filter: Operator
    inputs: list[int]  # the image, then any weights and biases
    residual: int | None = None
    slopes: Sequence[float] = ()


def fuse(graph: Graph) -> tuple[list[Layer], list[list[int]]]:
    """The layers in running order, and the tensors that make up each output."""
    layers: dict[int, Layer] = {}
    same_as: dict[int, int] = {}
    parts: dict[int, list[int]] = {}
    for operator in graph.operators:
        inputs = [same_as.get(tensor, tensor) for tensor in operator.inputs]
        if operator.code in KINDS:
            layers[operator.output] = Layer(operator, inputs)
            continue
        if operator.code == Code.CONCATENATION:
            parts[operator.output] = inputs
            continue

        # All else changes a layer's output in place, or nothing: padding only adds channels of zeros to a residual.
        if operator.code == Code.ADD:
            inputs.sort(key=lambda t: layers[t].filter.code != Code.CONV_2D or bool(layers[t].slopes))
            layers[inputs[0]] = layers.pop(inputs[0])  # to run after its residual
            layers[inputs[0]].residual = inputs[1]
        elif operator.code == Code.RELU:
            layers[inputs[0]].slopes = [0] * graph.tensors[inputs[0]].shape[3]
        elif operator.code == Code.PRELU:
            layers[inputs[0]].slopes = graph.tensors[inputs[1]].values
        same_as[operator.output] = inputs[0]
    return list(layers.values()), [parts.get(tensor, [tensor]) for tensor in graph.outputs]


def place(graph: Graph, layers: list[Layer], outputs: list[list[int]]) -> tuple[dict[int, int], int]:
    """Offsets in the workspace, and its size. A tensor takes the first gap among those that are still needed."""
    size = [prod(tensor.shape) for tensor in graph.tensors]
    last_use = {t: step for step, layer in enumerate(layers) for t in (layer.inputs[0], layer.residual)}
    offsets: dict[int, int] = {}
    for tensor in [*(part for parts in outputs for part in parts), graph.input]:
        offsets[tensor] = sum(size[t] for t in offsets)
    for step, layer in enumerate(layers):
        tensor, offset = layer.filter.output, 0
        for other in sorted((t for t in offsets if last_use.get(t, step) >= step), key=offsets.__getitem__):
            if offset + size[tensor] > offsets[other]:
                offset = offsets[other] + size[other]
        offsets.setdefault(tensor, offset)
    return offsets, max(offset + size[tensor] for tensor, offset in offsets.items())


def network_source(name: str, graph: Graph, weights: list[float]) -> str:
    """Appends the network's numbers to `weights`."""
    layers, outputs = fuse(graph)
    offsets, size = place(graph, layers, outputs)

    def image(tensor: int | None) -> str:
        if tensor is None:
            return "{0, 0, 0}"
        return f"{{{offsets[tensor]}, {graph.tensors[tensor].shape[1]}, {graph.tensors[tensor].shape[3]}}}"

    def store(values: Sequence[float]) -> str:
        weights.extend(values)
        return f"fw_weights + {len(weights) - len(values)}" if values else "NULL"

    rows, patches = [], 0
    for layer in layers:
        operator, (source, *constants) = layer.filter, (graph.tensors[t] for t in layer.inputs)
        side = graph.tensors[operator.output].shape[1]
        window = constants[0].shape[1] if constants else operator.stride
        padding = max((side - 1) * operator.stride + window - source.shape[1], 0) // 2
        patches = max(patches, side * window**2 * source.shape[3])

        # TFLite has the output channel first.
        kernel, biases = (constant.values for constant in constants) if constants else ((), ())
        depth = len(kernel) // constants[0].shape[0] if constants else 0
        transposed = [value for tap in range(depth) for value in kernel[tap::depth]]
        images = ", ".join(map(image, (layer.inputs[0], operator.output, layer.residual)))
        numbers = ", ".join(map(store, (transposed, biases, layer.slopes)))
        rows.append(f"{{FW_LAYER_{KINDS[operator.code]}, {window}, {operator.stride}, {padding}, {images}, {numbers}}}")

    table = ",\n".join(rows)
    results = ", ".join(str(offsets[parts[0]]) for parts in outputs)
    return (
        f"static const fw_layer {name}_LAYERS[] = {{\n{table}}};\n"
        f"const fw_network {name} = {{{len(rows)}, {name}_LAYERS, {size}, {size + patches}, {{{results}}}}};\n"
    )


def main(package: Path, output: Path) -> None:
    weights: list[float] = []
    detector = network_source("FW_FACE_DETECTOR", read_graph(unpack(package, DETECTOR)), weights)
    landmarker = network_source("FW_FACE_LANDMARKER", read_graph(unpack(package, LANDMARKER)), weights)
    points = read_mean_face(unpack(package, MEAN_FACE), POINT_COUNT)
    mean_face = ",\n".join(f"{{{{{x}, {y}, {z}}}}}" for x, y, z in points)

    binary = output.with_suffix(".f32")
    binary.write_bytes(struct.pack(f"<{len(weights)}f", *weights))
    output.write_text(
        '#include "landmarks/networks.h"\n'
        f'__asm__(".pushsection .rodata\\n.balign 64\\nfw_weights: .incbin \\"{binary}\\"\\n.popsection");\n'
        'extern const float fw_weights[] __attribute__((visibility("hidden")));\n'
        f"{detector}{landmarker}const fw_vec3 FW_MEAN_FACE[] = {{\n{mean_face}}};\n"
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
