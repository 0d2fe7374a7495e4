"""The whole head at rest, with its landmarks."""

from __future__ import annotations

import numpy as np

from ..topology import Indices
from .mesh import Half, Mesh
from .organs import add_organs
from .skin import add_skin

# The mirror image of each iBUG landmark: jaw, brows, nose, eyes, outer lips, inner lips.
# fmt: off
LANDMARK_TWINS = (
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, 35, 34, 33, 32, 31,
    45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
    *range(54, 47, -1), *range(59, 54, -1), *range(64, 59, -1), 67, 66, 65,
)
# fmt: on


def build_head(fineness: float = 1.0) -> tuple[Mesh, Indices]:
    """Returns the mesh and the vertices of the 68 landmarks. Another `fineness` gives the skin another topology."""
    half = Half()
    marks = add_skin(half, fineness)
    add_organs(half)
    mesh, numbers = half.whole()
    landmarks = np.zeros(len(LANDMARK_TWINS), np.int64)
    for mark, vertex in marks.items():
        landmarks[[mark, LANDMARK_TWINS[mark]]] = numbers[vertex], mesh.twins[numbers[vertex]]
    return mesh, landmarks
