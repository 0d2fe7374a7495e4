"""The left half of a mesh as it grows, and the whole that mirroring makes of it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..sculpt import Floats
from ..topology import Face, Indices

MIRROR = np.array([-1.0, 1.0, 1.0])
ON_MIDLINE = 1e-6


@dataclass(frozen=True)
class Mesh:
    points: Floats
    groups: dict[str, list[Face]]
    twins: Indices  # each vertex's mirror image

    def within(self, *groups: str) -> NDArray[np.bool_]:
        members = np.zeros(len(self.points), bool)
        members[[vertex for group in groups for face in self.groups[group] for vertex in face]] = True
        return members

    def triangles(self, *groups: str) -> Indices:
        """Of these groups, or of all."""
        faces = [face for group in groups or self.groups for face in self.groups[group]]
        return np.array([(face[0], b, c) for face in faces for b, c in zip(face[1:], face[2:])])

    def mirrored(self, motion: Floats) -> Floats:
        return motion[self.twins] * MIRROR


class Half:
    def __init__(self) -> None:
        self.points: Floats = np.zeros((0, 3))
        self.groups: dict[str, list[Face]] = {}

    def add(self, points: ArrayLike) -> Indices:
        new, first = np.asarray(points, np.float64), len(self.points)
        self.points = np.vstack([self.points, new.reshape(-1, 3)])
        return np.arange(first, len(self.points)).reshape(new.shape[:-1])

    def loft(self, group: str, rows: list[Indices], closed: bool = False) -> None:
        """Joins each row to the next, which lies to its left as seen from outside. A single vertex is a pole."""
        faces = self.groups.setdefault(group, [])
        for pair in zip(rows, rows[1:]):
            a, b = (row.tolist() for row in np.broadcast_arrays(*pair))
            quads = list(zip(a, a[1:] + a[:1], b[1:] + b[:1], b))
            faces += [tuple(dict.fromkeys(quad)) for quad in (quads if closed else quads[:-1])]

    def nearest(self, point: ArrayLike, among: Indices) -> int:
        return int(among[np.linalg.norm(self.points[among] - np.asarray(point), axis=1).argmin()])

    def _on_short_diagonal(self, face: Face) -> Face:
        """Readers split a quad from its first corner."""
        if len(face) != 4:
            return face
        a, b, c, d = self.points[list(face)]
        return (*face[1:], face[0]) if np.linalg.norm(a - c) > np.linalg.norm(b - d) + ON_MIDLINE else face

    def whole(self) -> tuple[Mesh, Indices]:
        """Returns both halves without unused vertices, and the new number of each vertex of this half."""
        used = np.unique([vertex for faces in self.groups.values() for face in faces for vertex in face])
        numbers = np.full(len(self.points), -1)
        numbers[used] = np.arange(len(used))

        left = self.points[used]
        left[np.abs(left[:, 0]) < ON_MIDLINE, 0] = 0
        paired = np.flatnonzero(left[:, 0])
        twins = np.concatenate([np.arange(len(left)), paired])
        twins[paired] = len(left) + np.arange(len(paired))

        groups: dict[str, list[Face]] = {}
        for name, faces in self.groups.items():
            own = [numbers[list(self._on_short_diagonal(face))] for face in faces]
            images = [np.roll(twins[face][::-1], 1) for face in own]
            for group, side in ((name, own), (name.replace("left", "right"), images)):
                groups.setdefault(group, []).extend(tuple(face.tolist()) for face in side)
        return Mesh(np.vstack([left, left[paired] * MIRROR]), groups, twins), numbers
