"""The shape of a head without its openings: ellipsoids melted into one distance field."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

CENTRE = np.array([0.0, -1.5, 0.0])  # All of the skin can be seen from here.
NECK_BOTTOM = -13.0
NECK_Z = -1.2
EYE_Y = 0.2
LID_THICKNESS = 0.17
MOUTH_Y = -5.5


@dataclass(frozen=True)
class Design:
    """What tells one head from another."""

    spacing: float = 1.17  # of the grid, so it decides the topology
    skull_width: float = 7.4
    jaw_width: float = 6.1
    chin_width: float = 2.4
    neck_radius: float = 4.1
    nose_size: float = 1.0
    eye_x: float = 3.1
    eye_radius: float = 1.8
    mouth_half_width: float = 2.2
    lip_height: float = 0.8
    ear_size: float = 1.0
    face_length: float = 1.0  # stretches all that is below the eyes
    crown_height: float = 1.0  # stretches all that is above the brows

    def eye_centre(self, side: int) -> Floats:
        return np.array([side * self.eye_x, EYE_Y, 7.75 - self.eye_radius])

    def mouth_line(self, x: Floats) -> Floats:
        """The height at which the lips meet. The corners turn up a little."""
        return MOUTH_Y + 0.16 * np.minimum((x / self.mouth_half_width) ** 2, 2.0)

    def stretch(self, points: Floats) -> Floats:
        x, y, z = points.T
        below, above = np.logaddexp(0, -y - 2.5), np.logaddexp(0, y - 4.0)
        y = y - (self.face_length - 1) * below + (self.crown_height - 1) * above
        return stack(x, y, z)


def stack(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).astype(np.float64)


def smoothstep(start: float, end: float, value: Floats) -> Floats:
    t = np.clip((value - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def bump(points: Floats, centre: ArrayLike, radii: ArrayLike) -> Floats:
    return np.exp(-(((points - np.asarray(centre)) / np.asarray(radii)) ** 2).sum(axis=-1))


def ellipsoid(points: Floats, centre: ArrayLike, radii: ArrayLike) -> Floats:
    scaled = (points - np.asarray(centre)) / np.asarray(radii) + 1e-12
    level = np.linalg.norm(scaled, axis=-1)
    return level * (level - 1) / np.linalg.norm(scaled / np.asarray(radii), axis=-1)


def melt(a: Floats, b: Floats, width: float) -> Floats:
    """The union of two distance fields, rounded where they are within `width` of each other."""
    overlap = np.maximum(1 - np.abs(a - b) / width, 0)
    return np.minimum(a, b) - overlap**3 * width / 6


def distance(design: Design, points: Floats) -> Floats:
    """Roughly the distance to the skin, negative inside."""
    p = stack(np.abs(points[..., 0]), points[..., 1], points[..., 2])
    field = ellipsoid(p, (0, 2.4, -0.5), (design.skull_width, 8.2, 9.0))
    for centre, radii, width in (
        ((0, -3.5, 2.4), (design.jaw_width, 6.0, 5.9), 2.5),  # face
        ((0, -7.7, 5.7), (design.chin_width, 1.8, 2.1), 3.0),  # chin
        ((2.8, -3.2, 4.9), (2.6, 2.9, 2.6), 2.0),  # cheek
        ((0, -5.2, 6.4), (2.7, 2.0, 2.2), 1.4),  # muzzle
        ((2.0, 2.6, 5.7), (2.6, 1.6, 1.9), 2.0),  # brow ridge
    ):
        field = melt(field, ellipsoid(p, centre, radii), width)

    flare = 0.7 * smoothstep(-9.5, -16.0, p[..., 1])
    neck = np.hypot(p[..., 0], p[..., 2] - NECK_Z) - design.neck_radius - flare
    field = melt(field, np.maximum(neck, p[..., 1]), 2.0)

    eye = design.eye_centre(1)
    field = field + 0.3 * bump(p, (eye[0] - 0.6, EYE_Y + 0.4, 8.0), (1.8, 1.4, 3.0))
    lids = np.linalg.norm(p - eye, axis=-1) - design.eye_radius - LID_THICKNESS
    field = melt(field, lids, 1.1)

    size = design.nose_size
    leaning = p + stack(0, 0, 0.42 * size * (p[..., 1] + 1.3))
    bridge = ellipsoid(leaning, (0, -1.3, 7.45 + 0.4 * size), (0.8 * size, 2.1, 1.0))
    tip = ellipsoid(p, (0, -2.6, 8.1 + 0.9 * size), np.multiply((0.9, 0.8, 0.95), size))
    wing = ellipsoid(p, (0.8 * size, -2.85, 8.4), np.multiply((0.65, 0.55, 0.7), size))
    return melt(melt(field, melt(bridge, tip, 0.8), 1.1), wing, 0.7)


def cast(design: Design, origins: Floats, directions: Floats) -> Floats:
    """Finds by bisection where rays that start inside the head leave it."""
    step = 10.0
    points = origins + step * directions
    for _ in range(32):
        step /= 2
        points = points - step * np.sign(distance(design, points))[..., None] * directions
    return points


def on_face(design: Design, x: ArrayLike, y: ArrayLike) -> Floats:
    """The points of the skin that are seen at (x, y) from the front."""
    return cast(design, stack(x, y, 2.0), np.array([0.0, 0.0, 1.0]))


def bearings(points: Floats) -> tuple[Floats, Floats]:
    """Azimuth (0 at the nose, 90 on the left) and elevation from CENTRE, in degrees."""
    x, y, z = np.moveaxis(points - CENTRE, -1, 0)
    return np.degrees(np.arctan2(x, z)), np.degrees(np.arctan2(y, np.hypot(x, z)))
