"""The form of the head without its openings, as a field that is negative inside."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..sculpt import Floats, ellipsoid, melt, smoothstep, stack

Field = Callable[[Floats], Floats]

CENTRE = np.array([0.0, 1.0, 2.0])  # All of the skull and the jaw can be seen from here.

# fmt: off
# Places on the left half of a head that has no nose, lips, lids, ears or neck.
PLACES = np.array([
    # The profile, from the crown over the face to the back.
    (0, 14.3, 0), (0, 13.2, 5), (0, 10.8, 8.5), (0, 8, 10.2), (0, 5.7, 10.8), (0, 3.8, 10.55), (0, 1, 10.9),
    (0, -1.4, 11.15), (0, -3.4, 11.25), (0, -5.1, 10.95), (0, -6.4, 11.05), (0, -7.6, 10.4), (0, -8.3, 8.7),
    (0, -8.6, 6), (0, -8, 2), (0, -5, -2.5), (0, -1, -6), (0, 2.5, -7.9), (0, 6, -8.6), (0, 10.5, -7.5),
    (0, 13.3, -4.2),
    # The vault.
    (4, 13.1, 0), (3.5, 11, 7), (6.2, 11, 0.5), (4.5, 11, -5.2), (3, 8, 9.4), (3.4, 6.7, 9.9),
    (1.5, 6.8, 10.45), (5.5, 8, 7.3), (7.1, 7.5, 3), (7.6, 6.5, -1), (5.5, 6, -6), (5.2, 1, -4.8), (7.4, 2.5, -0.5),
    # The brow ridge and the temple.
    (1.7, 5.5, 10.5), (3.4, 5.4, 10.1), (5.1, 5.1, 8.95), (6.4, 5.2, 6.4), (7.3, 3.6, 3.5),
    # The orbit.
    (1.5, 3.4, 9.4), (3.1, 4.4, 9.55), (3.1, 3.3, 9.1), (4.8, 3.4, 8.45), (5.8, 3.3, 7.6), (3.1, 2.1, 9.45),
    # The cheekbone and the cheek.
    (1.7, 1.4, 10.15), (3.3, 0.4, 9.9), (5.1, 1.2, 8.85), (6.5, 1.2, 6.5), (7.1, 0.5, 3.2), (1.9, -1, 10.4),
    (3.4, -1.8, 9.8), (5, -1.8, 8.3), (6.5, -2.2, 4.8),
    # Around the mouth.
    (1.3, -3.4, 10.95), (2.6, -3.5, 10.15), (4.1, -4.2, 8.6), (1.9, -5.2, 10.3),
    # The line of the jaw, and under it.
    (1.5, -7, 10.4), (3, -6.8, 8.8), (4.3, -6.1, 7.1), (5.6, -4.5, 5.5), (6, -3.6, 2.5), (2.3, -7.9, 6.8),
    (4, -6.7, 3.5), (4.6, -3, -1.5),
])
# fmt: on


def spot(offsets: Floats) -> Floats:
    """Close to a Gaussian of the offsets' length, but exactly 0 from 2 on."""
    return np.maximum(1 - (offsets**2).sum(axis=-1) / 4, 0) ** 4


def unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _left(points: Floats) -> Floats:
    return stack(np.abs(points[..., 0]), points[..., 1], points[..., 2])


def _spline_basis(points: Floats) -> Floats:
    """Cubic radial functions on the sphere of directions, each added to its mirror image, and a constant."""
    directions, knots = unit(points - CENTRE), unit(PLACES - CENTRE)
    squares = [np.maximum(2 - 2 * directions @ (knots * (side, 1, 1)).T, 0) for side in (1, -1)]
    cubes = squares[0] * np.sqrt(squares[0]) + squares[1] * np.sqrt(squares[1])
    return np.concatenate([cubes, np.ones_like(cubes[..., :1])], axis=-1)


_SPLINE = np.linalg.solve(
    np.vstack([_spline_basis(PLACES), np.append(np.ones(len(PLACES)), 0)]),
    np.append(np.linalg.norm(PLACES - CENTRE, axis=1), 0),
)


def without_nose(points: Floats) -> Floats:
    """The smooth surface through PLACES, on a neck that leans forward and widens to the shoulders."""
    head = np.linalg.norm(points - CENTRE, axis=-1) - _spline_basis(points) @ _SPLINE
    x, y, z = np.moveaxis(points, -1, 0)
    low = smoothstep(-5.0, -19.0, y)
    neck = np.hypot(x * (1 + 0.025 * z), z - 0.1 + 3.0 * low) - 5.6 - 0.9 * low
    return melt(head, np.maximum(neck, y - 2), 2.6)


def with_nose(points: Floats) -> Floats:
    p = _left(points)
    leaning = p + stack(0, 0, 0.64 * (p[..., 1] - 1.7))
    ridge = ellipsoid(leaning, (0, 1.7, 10.6), (1.05, 2.5, 1.5))
    tip = ellipsoid(p, (0, 0.2, 11.95), (1.0, 0.9, 1.05))
    septum = ellipsoid(p, (0, -0.55, 11.5), (0.42, 0.55, 1.0))
    wing = ellipsoid(p, (1.0, -0.3, 11.05), (0.72, 0.72, 0.95))
    middle = melt(melt(ridge, tip, 0.4), septum, 0.5)
    return melt(melt(without_nose(points), middle, 1.3), wing, 0.6)


def cast(field: Field, origins: ArrayLike, directions: ArrayLike, reach: float = 16.0) -> Floats:
    """Finds by bisection where rays that start inside leave the field."""
    step = np.asarray(directions, np.float64) * reach / 2
    points = np.asarray(origins, np.float64) + step
    for _ in range(22):
        step = step / 2
        points = points - step * np.sign(field(points))[..., None]
    return points


def depth(x: ArrayLike, y: ArrayLike) -> Floats:
    """The z of the face, as it is seen at (x, y) from the front."""
    return cast(without_nose, stack(x, y, 4.0), (0, 0, 1))[..., 2]


def raise_nose(points: Floats) -> Floats:
    """Pushes skin out along rays that fan from behind the nose, so that its sides get their share of vertices."""
    y = points[..., 1]
    rays = unit(points - stack(0, 0.4 + np.logaddexp(0, 2 * y) / 2.2, 8.2))
    raised = np.where((with_nose(points) < without_nose(points))[..., None], cast(with_nose, points, rays, 4.0), points)
    nostril = spot((_left(raised) - (0.72, -0.95, 11.55)) / (0.3, 0.4, 0.42))
    return raised + nostril[..., None] * (0, 0.45, -0.1)
