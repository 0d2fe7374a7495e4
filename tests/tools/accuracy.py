#!/usr/bin/env python3
"""Prints the errors in docs/methods.md. Needs build/facewarp and ../shared/data."""

import json
import sys
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "bench"), str(TESTS.parent / "api" / "examples")]

from generator.template.head import build_head  # noqa: E402
from generator.template.shapes import build_shapes  # noqa: E402
from generator.template.strangers import build_stranger  # noqa: E402
from harness import serve  # noqa: E402
from heads import Head, f32_vertices, ict, store_shapes  # noqa: E402

KERNELS = ("surface", "layered", "linear", "thin_plate", "gaussian")
ICT_FACE = slice(9409)
STRANGER_COUNT = 8


def error(found, true):
    return np.linalg.norm(np.subtract(found, true)) / np.linalg.norm(true)


def measure_kernels(server):
    head, motions = ict()
    request = {"mesh": server.store(head.obj()), "landmarks": head.landmarks, "format": "f32"}
    true = np.array(list(motions.values()))
    for kernel in KERNELS:
        replies = [server.post("deform", **request, kernel=kernel, displacements=m[head.landmarks]) for m in true]
        found = np.array([f32_vertices(reply) for reply in replies]) - head.vertices
        print(f"deform, {kernel}: {error(found[:, ICT_FACE], true[:, ICT_FACE]):.2f}")


def cloning_error(reply, truth, face, forgives_gain=False):
    shapes = {shape["name"]: shape["deltas"] for shape in json.loads(reply.body)["shapes"]}
    found, true = (np.array([motions[name] for name in truth])[:, face] for motions in (shapes, truth))
    # The ratio of two faces' sizes has no single answer.
    gain = np.clip(np.vdot(found, true) / np.vdot(found, found), 0.85, 1.15) if forgives_gain else 1
    return error(gain * found, true)


def measure_cloning(server):
    mesh, marks = build_head()
    template = Head(mesh.points, mesh.triangles(), marks)
    source = {"source": server.store(template.obj()), "shapes": store_shapes(server, template, build_shapes(mesh))}
    errors = {"transfer, 68 pairs, adapt 0": [], "transfer, 68 pairs": [], "rig": []}
    for seed in range(STRANGER_COUNT):
        other = build_stranger(seed)
        request = {"mesh": Head(other.points, other.triangles, marks).obj(), "format": "json", "precision": 5}
        paired = {**request, **source, "landmarks": other.landmarks, "source_landmarks": marks}
        row = (
            cloning_error(server.post("transfer", **paired, adapt=0), other.plain_shapes, other.face, True),
            cloning_error(server.post("transfer", **paired), other.shapes, other.face),
            cloning_error(server.post("rig", **request, sets="arkit"), other.shapes, other.face),
        )
        for column, value in zip(errors.values(), row):
            column.append(value)
    for name, values in errors.items():
        print(f"{name}: median {np.median(values):.3f}, worst {max(values):.3f}")


if __name__ == "__main__":
    with serve() as server:
        measure_kernels(server)
        measure_cloning(server)
