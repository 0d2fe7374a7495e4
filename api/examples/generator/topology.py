"""A polygon mesh that grows loop by loop, and the grid that the skin starts as."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .sculpt import CENTRE, NECK_BOTTOM, NECK_Z, Design, Floats, bearings, cast, stack

Indices = NDArray[np.int64]
Face = tuple[int, ...]

# (angle, step to the next grid line) in degrees: the grid is finest around the nose.
COLUMN_STEPS = ((0, 1.6), (9, 1.9), (15, 3.8), (42, 4.8), (70, 9), (110, 10), (135, 14), (180, 14))
ROW_STEPS = ((-66, 3), (-50, 2.8), (-20, 3), (-13, 1.5), (-6, 1.7), (3, 3.2), (34, 3.4), (48, 6), (84, 6))


@dataclass
class Head:
    design: Design
    points: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    groups: dict[str, list[Face]] = field(default_factory=dict)
    landmarks: dict[str, int] = field(default_factory=dict)
    lid_turns: dict[int, float] = field(default_factory=dict)  # radians that shut the eye

    def add(self, points: Floats) -> Indices:
        first = len(self.points)
        self.points = np.vstack([self.points, points.reshape(-1, 3)])
        return np.arange(first, len(self.points)).reshape(points.shape[:-1])

    def members(self, group: str) -> Indices:
        return np.unique(np.concatenate(self.groups[group]))

    def normals(self, points: Floats) -> Floats:
        """Of the vertices when they stand at these points. One that no face uses has none."""
        normals = np.zeros_like(points)
        for faces in self.groups.values():
            for size in {len(face) for face in faces}:
                corners = np.array([face for face in faces if len(face) == size])
                a, b, c, last = (points[corners[:, k]] for k in (0, 1, 2, -1))
                np.add.at(normals, corners, np.cross(c - a, last - b)[:, None])
        return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)

    def extend(self, loop: Indices, points: Floats, group: str = "skin") -> Indices:
        """Joins a new loop to the inside of an anticlockwise one, and returns it."""
        inner = self.add(points)
        quads = zip(loop, np.roll(loop, -1), np.roll(inner, -1), inner)
        self.groups.setdefault(group, []).extend(quads)
        return inner

    def close(self, loop: Indices, point: ArrayLike, group: str = "skin") -> None:
        """Fills an anticlockwise loop with a fan around a point."""
        pole = int(self.add(np.asarray(point)))
        self.groups[group] += [(a, b, pole) for a, b in zip(loop, np.roll(loop, -1))]

    def start_quads_on_short_diagonals(self) -> None:
        """Readers split a quad from its first corner; this makes both halves of the face split alike."""
        for faces in self.groups.values():
            for index, face in enumerate(faces):
                if len(face) == 4:
                    a, b, c, d = self.points[list(face)]
                    if np.linalg.norm(a - c) > np.linalg.norm(b - d) + 1e-6:
                        faces[index] = (*face[1:], face[0])

    def drop_unused_points(self) -> None:
        used = np.unique(np.concatenate([self.members(group) for group in self.groups]))
        number = {int(old): new for new, old in enumerate(used)}
        self.points = self.points[used]
        for faces in self.groups.values():
            faces[:] = [tuple(number[v] for v in face) for face in faces]
        self.landmarks = {name: number[v] for name, v in self.landmarks.items()}
        self.lid_turns = {number[v]: turn for v, turn in self.lid_turns.items()}


def _grid_lines(steps: tuple[tuple[float, float], ...], spacing: float) -> Floats:
    angles = np.linspace(steps[0][0], steps[-1][0], 1000)
    count = np.cumsum((angles[1] - angles[0]) / (spacing * np.interp(angles, *np.array(steps).T)))
    return np.interp(np.linspace(count[0], count[-1], round(count[-1]) + 1), count, angles)


class Grid:
    """Rows and columns of skin from the neck to the crown, in which holes can be cut."""

    def __init__(self, head: Head) -> None:
        design = head.design
        half = _grid_lines(COLUMN_STEPS, design.spacing)
        self.azimuths = np.concatenate([-half[-2:0:-1], half])
        self.elevations = _grid_lines(ROW_STEPS, design.spacing)
        around, up = np.meshgrid(np.radians(self.azimuths), self.elevations)
        outward = stack(np.sin(around), 0, np.cos(around))

        # The lowest rows lean, so that the neck ends level although it is off centre.
        hem = cast(design, np.array([0, NECK_BOTTOM, NECK_Z]), outward[0])
        hem_around, hem_up = bearings(hem)
        lean = np.interp(up, (up[0, 0], -42), (1, 0))
        up = np.radians(up + lean * (hem_up - up[0]))
        around = around + lean * (np.radians(hem_around) % (2 * np.pi) - around[0] % (2 * np.pi))
        rays = stack(np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up))

        self.head = head
        self.vertices = head.add(cast(design, CENTRE, rays))
        self.kept = np.ones((len(self.elevations) - 1, len(self.azimuths)), bool)

    def cut(self, azimuths: ArrayLike, elevations: ArrayLike) -> Indices:
        """Removes a block and returns its rim, anticlockwise from the middle of its right side.

        The block may reach one row past the second elevation, never past the first.
        """
        left, right = sorted(np.abs(self.azimuths[:, None] - np.asarray(azimuths)).argmin(axis=0))
        first, last = np.abs(self.elevations[:, None] - np.asarray(elevations)).argmin(axis=0)
        # An even height puts a vertex in each corner of an opening.
        bottom, top = sorted((first, last + np.sign(last - first) * ((last - first) % 2)))
        self.kept[bottom:top, left:right] = False
        block = self.vertices[bottom : top + 1, left : right + 1]
        sides = [block[:-1, -1], block[-1, :0:-1], block[:0:-1, 0], block[0, :-1]]
        return np.roll(np.concatenate(sides), (bottom - top) // 2)

    def finish(self) -> None:
        """Adds the faces that no hole removed, and the crown."""
        here, beside = self.vertices, np.roll(self.vertices, -1, axis=1)
        quads = np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], axis=-1)
        self.head.groups["skin"] += map(tuple, quads[self.kept])
        self.head.close(here[-1], cast(self.head.design, CENTRE, np.array([0.0, 1.0, 0.0])))
