"""Other people, whose true expressions are known: for measuring how well expressions are cloned."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..sculpt import Floats, bump
from ..topology import Indices
from .head import build_head
from .mesh import MIRROR
from .shapes import build_shapes
from .skin import EYE, MOUTH_Y

# Each feature is moved and resized on its own: (centre, reach, deviation of the shift, and of the size as a share).
FEATURES: tuple[tuple[tuple[float, ...], float, float, float], ...] = (
    (tuple(EYE), 2.6, 0.15, 0.07),
    ((3.0, 5.8, 10.0), 2.6, 0.2, 0.04),  # brow
    ((0, 0.4, 12.0), 2.4, 0.2, 0.1),  # nose
    ((4.8, 0.4, 8.6), 3.2, 0.25, 0.04),  # cheek
    ((0, MOUTH_Y, 11.0), 3.4, 0.2, 0.08),
    ((0, -7.0, 10.0), 3.2, 0.3, 0.06),  # chin
    ((5.5, -4.5, 4.5), 4.0, 0.3, 0.04),  # angle of the jaw
)
HEAD_DEVIATION = 0.04  # of its width, height and depth
ASYMMETRY = 0.15  # the share by which the right side's changes differ from the left's


@dataclass(frozen=True)
class Stranger:
    points: Floats
    triangles: Indices
    landmarks: Floats  # where the template's are, which is mostly between vertices
    shapes: dict[str, Floats]  # grown and bent with the features
    plain_shapes: dict[str, Floats]  # the template's motions, only turned and put in metres
    face: Indices  # the vertices of the skin before the ears


def build_stranger(seed: int) -> Stranger:
    """The template in other proportions and on another grid, renumbered, turned at random and put in metres."""
    random = np.random.default_rng(seed)
    template, landmarks = build_head()
    mesh, _ = build_head(fineness=random.uniform(0.65, 0.9))
    proportions = random.normal(1, HEAD_DEVIATION, 3)
    changes = []
    for centre, reach, shift, size in FEATURES:
        moved, grown = random.normal(0, shift, 3), random.normal(0, size, 3)
        share = 1 if centre[0] else 0.5  # A feature on the midline is its own mirror image.
        for side, amount in ((np.ones(3), share), (MIRROR, share * random.normal(1, ASYMMETRY))):
            changes.append((side * np.asarray(centre), reach, amount * side * moved, amount * grown))
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    turn *= np.sign(np.linalg.det(turn)) / 100
    order = random.permutation(len(mesh.points))

    def place(points: Floats) -> Floats:
        """A smooth warp of space keeps what touches in touch."""
        warped = points.copy()
        for centre, reach, moved, grown in changes:
            warped += bump(points, centre, reach)[:, None] * (moved + grown * (points - centre))
        return warped * proportions @ turn

    rest, numbers, motions = place(mesh.points), np.argsort(order), build_shapes(mesh)
    return Stranger(
        points=rest[order],
        triangles=numbers[mesh.triangles()],
        landmarks=place(template.points[landmarks]),
        shapes={name: (place(mesh.points + motion) - rest)[order] for name, motion in motions.items()},
        plain_shapes={name: motion[order] @ turn for name, motion in motions.items()},
        face=numbers[mesh.within("skin") & (mesh.points[:, 2] > 3)],
    )
