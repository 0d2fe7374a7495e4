"""The template's true shapes, and other heads made from it. They are in centimetres, and face +z with y up."""

from functools import cache

import numpy as np
from sealed_heads import MARKS, TEMPLATE

# isort: split
from generator.template.head import build_head
from generator.template.shapes import build_shapes

TRIANGLES = TEMPLATE.triangles()
SHAPES = build_shapes(TEMPLATE)


def lengths(vectors):
    return np.linalg.norm(vectors, axis=-1)


def relative_error(found, true):
    return np.linalg.norm(found - true) / np.linalg.norm(true)


def json_mesh(points, triangles=TRIANGLES, **members):
    return {"vertices": points.round(6), "faces": triangles, **members}


def anime(points):
    """A smooth warp of space: tall eyes, a short flat nose, and a small mouth close under them."""
    marks, warped = TEMPLATE.points[MARKS], points.copy()
    for centre, reach, gain in [
        (marks[36:42].mean(0), 2.6, (0.1, 0.9, 0)),
        (marks[42:48].mean(0), 2.6, (0.1, 0.9, 0)),
        (marks[48:60].mean(0), 5.0, (-0.6, -0.3, 0)),
    ]:
        offset = points - centre
        warped += offset * gain * np.exp(-(lengths(offset * (1, 1, 0.3))[:, None] ** 2) / reach**2)
    warped[:, 1] += 0.3 * np.logaddexp(0, 1.5 - warped[:, 1])
    return warped


@cache
def rescanned(fineness):
    """The same head on another grid, with its shapes."""
    mesh, marks = build_head(fineness)
    return mesh, marks, build_shapes(mesh)
