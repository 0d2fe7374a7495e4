"""Writes what the tests of finding faces compare with: face_fixtures.py PACKAGE FOLDER"""

import io
import sys
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
sys.path += [
    str(ROOT / name) for name in ("api/examples", "src/landmarks/networks", "tests/http", "tests/http/formats")
]

from generator.character import build_character  # noqa: E402
from generator.files import HEAD, OTHER_HEAD  # noqa: E402
from meshes import obj_text  # noqa: E402
from test_opened_files import POINTS, TRIANGLES, skinned_glb  # noqa: E402
from tflite import DETECTOR, LANDMARKER, Code, read_graph, unpack  # noqa: E402


def windows(image, size, operator):
    """Indexed by row, column, channel, and the row and column within the window."""
    if operator.keeps_size:
        extra = max(size - (image.shape[1] % operator.stride or operator.stride), 0)
        image = np.pad(image, [(0, 0), *2 * [(extra // 2, extra - extra // 2)], (0, 0)])
    return sliding_window_view(image[0], (size, size), (0, 1))[:: operator.stride, :: operator.stride]


def evaluate(operator, x, *others):
    match operator.code:
        case Code.CONV_2D:
            return np.tensordot(windows(x, others[0].shape[1], operator), others[0], ([3, 4, 2], [1, 2, 3])) + others[1]
        case Code.DEPTHWISE_CONV_2D:
            return np.einsum("yxcij,ijc->yxc", windows(x, others[0].shape[1], operator), others[0][0]) + others[1]
        case Code.MAX_POOL_2D:
            return windows(x, operator.stride, operator).max((3, 4))
        case Code.ADD:
            return x + others[0]
        case Code.RELU:
            return x.clip(0)
        case Code.PRELU:
            return x.clip(0) + others[0] * x.clip(max=0)
        case Code.PAD:
            return np.pad(x, others[0])
        case Code.CONCATENATION:
            return np.concatenate([x, *others], axis=1)
    return x


def run(graph, image):
    """The graph as TFLite defines it: one operator at a time, in double precision."""
    values = {i: np.reshape(tensor.values, tensor.shape) for i, tensor in enumerate(graph.tensors) if tensor.values}
    values[graph.input] = image
    for operator in graph.operators:
        result = evaluate(operator, *(values[i] for i in operator.inputs))
        values[operator.output] = result.reshape(graph.tensors[operator.output].shape)
    return [values[i] for i in graph.outputs]


def write_networks(package, folder):
    """The input, then the outputs."""
    for name, file, low in (("detector", DETECTOR, -1), ("landmarker", LANDMARKER, 0)):
        graph = read_graph(unpack(package, file))
        image = np.random.default_rng(1).uniform(low, 1, graph.tensors[graph.input].shape)
        arrays = [array.ravel() for array in (image, *run(graph, image))]
        np.concatenate(arrays).astype("f4").tofile(folder / f"{name}.f32")


def write_characters(folder):
    for name, design, options in (
        ("character", HEAD, {}),
        ("other_character", OTHER_HEAD, {"teeth": "welded", "with_shapes": True}),
        ("closed_eyes", HEAD, {"sealed_eyes": True, "eyeballs": False}),
    ):
        character = build_character(design, **options)
        (folder / f"{name}.glb").write_bytes(character.glb)
        (folder / f"{name}.txt").write_text("".join(f"{mark} {v}\n" for mark, v in character.landmarks.items()))


def write_sealed_heads(folder):
    (folder / "sealed.obj").write_bytes(obj_text(POINTS, TRIANGLES.tolist()))
    (folder / "sealed.glb").write_bytes(skinned_glb())


def write_images(folder):
    """Red and green above, blue and a clear white below."""
    quarters = np.array([[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [255, 255, 255, 0]]], "u1")
    image = Image.fromarray(quarters.repeat(32, 0).repeat(32, 1))
    image.save(folder / "quarters.png")
    image.convert("RGB").save(folder / "quarters.jpg", quality=95)
    Image.new("L", (8193, 1)).save(folder / "too_wide.png")

    # The header of one pixel, on the data of millions.
    small, large = io.BytesIO(), io.BytesIO()
    Image.new("L", (1, 1)).save(small, "PNG")
    Image.new("L", (2048, 2048)).save(large, "PNG")
    (folder / "overlong.png").write_bytes(small.getvalue()[:33] + large.getvalue()[33:])


if __name__ == "__main__":
    package, folder = map(Path, sys.argv[1:])
    write_networks(package, folder)
    write_characters(folder)
    write_sealed_heads(folder)
    write_images(folder)
