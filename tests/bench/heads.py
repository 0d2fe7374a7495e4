"""Heads for benchmarks and pictures: the samples, and the real ones in ../shared/data."""

from __future__ import annotations

import json
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from harness import ROOT, Reply, Server, require

sys.path.append(str(ROOT / "tests" / "tools"))

from render import Floats, Indices, read_obj  # noqa: E402

# In the 68 landmarks of iBUG
CHIN, UPPER_LIP, LOWER_LIP = 8, 62, 66
# ICT's vertices begin with those between its ears, and go on to the rest of its skin.
ICT_FACE, ICT_SKIN = 6706, 11248


@dataclass(frozen=True)
class Head:
    vertices: Floats
    triangles: Indices
    landmarks: Indices
    motions: dict[str, Floats] = field(default_factory=dict)

    def obj(self) -> bytes:
        text = "v %.8g %.8g %.8g\n" * len(self.vertices) + "f %d %d %d\n" * len(self.triangles)
        return (text % (*self.vertices.ravel().tolist(), *(self.triangles + 1).ravel().tolist())).encode()

    def moved(self, motion: Floats) -> Head:
        return replace(self, vertices=self.vertices + motion)


def sample(name: str, *expressions: str) -> Head:
    folder = ROOT / "api" / "examples" / "meshes"
    vertices, triangles = read_obj(folder / f"{name}.obj")
    landmarks = [landmark["vertex"] for landmark in json.loads((folder / f"{name}.landmarks.json").read_text())]
    motions = {expression: read_obj(folder / f"{expression}.obj")[0] - vertices for expression in expressions}
    return Head(vertices, triangles, np.array(landmarks), motions)


def data_file(name: str) -> Path:
    path = ROOT.parent / "shared" / "data" / name
    require(path.is_file(), f"This needs ../shared/data/{name}, public data that is not part of the repository.")
    return path


def ict() -> tuple[Head, dict[str, Floats]]:
    """ICT-FaceKit's neutral head, in centimetres, and the motions of its 53 expressions."""
    model = np.load(data_file("ict-facekit/model.npz"))
    motions = dict(zip(model["names"].tolist(), model["expressions"].astype(float)))
    return Head(model["vertices"], model["triangles"].astype(np.int64), model["landmarks68"]), motions


def makehuman() -> Head:
    landmarks = json.loads(data_file("makehuman/landmarks.json").read_text())["landmarks68"]
    return Head(*read_obj(data_file("makehuman/head.obj")), np.array(landmarks))


def store_shapes(server: Server, head: Head, motions: dict[str, Floats]) -> list[dict[str, str]]:
    """Stores each expression as a mesh, and returns the `shapes` field of a transfer."""
    return [{"name": name, "mesh": server.store(head.moved(motion).obj())} for name, motion in motions.items()]


def lip_parting(head: Head, motion: Floats) -> float:
    """How far the lips part, as a share of the chin's travel."""
    upper, lower, chin = motion[head.landmarks[[UPPER_LIP, LOWER_LIP, CHIN]]]
    return float(np.linalg.norm(lower - upper) / np.linalg.norm(chin))


def f32_vertices(reply: Reply) -> Floats:
    return np.frombuffer(reply.body, "<f4").reshape(-1, 3).astype(float)


def refined(head: Head, vertex_count: int) -> Head:
    """Halves long edges until there are so many vertices. The surface and the old vertices' numbers stay."""
    vertices, triangles = np.hstack([head.vertices, *head.motions.values()]), head.triangles
    while len(vertices) < vertex_count:
        ends = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2), axis=2)
        keys, sides, uses = np.unique(ends @ (len(vertices), 1), return_inverse=True, return_counts=True)
        sides = sides.reshape(-1, 3)
        first, second = (vertices[end] for end in np.divmod(keys, len(vertices)))
        corner = np.linalg.norm(first[:, :3] - second[:, :3], axis=1)[sides].argmax(axis=1)
        longest = sides[np.arange(len(sides)), corner]
        # Splitting only an edge that is the longest of all its triangles leaves no crack and no sliver.
        split = np.flatnonzero(np.bincount(longest, minlength=len(keys)) == uses)
        split = np.sort(np.random.default_rng(0).permutation(split)[: vertex_count - len(vertices)])
        middles = np.full(len(keys), -1)
        middles[split] = len(vertices) + np.arange(len(split))
        is_cut = middles[longest] >= 0
        a, b, c = (triangles[is_cut, (corner[is_cut] + step) % 3] for step in range(3))
        middle = middles[longest[is_cut]]
        triangles = np.vstack([triangles[~is_cut], np.column_stack([a, middle, c]), np.column_stack([middle, b, c])])
        # As in a real file, neighbours on the surface stay near each other in the list.
        triangles = triangles[np.argsort(np.r_[np.flatnonzero(~is_cut), np.tile(np.flatnonzero(is_cut), 2)])]
        vertices = np.vstack([vertices, (first[split] + second[split]) / 2])
    positions, *motions = np.hsplit(vertices, 1 + len(head.motions))
    return Head(np.ascontiguousarray(positions), triangles, head.landmarks, dict(zip(head.motions, motions)))
