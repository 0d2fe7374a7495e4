"""Small meshes and requests that the tests share."""

import numpy as np

TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def grid(side, bulge=0.0):
    """Vertices and quads over the square from -1 to 1, raised into a dome of this height."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))
    corners = (row * side + column for row in range(side - 1) for column in range(side - 1))
    quads = [[i, i + 1, i + side + 1, i + side] for i in corners]
    return np.column_stack([x, y, bulge * np.exp(-x * x - y * y)]), quads


def obj_text(vertices, faces=()):
    lines = [f"v {x} {y} {z}" for x, y, z in np.asarray(vertices, float).tolist()]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    return ("\n".join(lines) + "\n").encode()


def shift(by=(0, 0, 1)):
    """Fields of a deform request that move any mesh without changing its shape."""
    return {"landmarks": [0], "displacements": [by], "kernel": "gaussian", "polynomial": "constant"}


def warning_codes(reply):
    return [warning["code"] for warning in reply.json()["report"]["warnings"]]


def assert_close(actual, expected, tolerance=1e-6):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


VERTICES, FACES = grid(9, bulge=0.8)
DOME = {"vertices": VERTICES, "faces": FACES}
LANDMARKS = [0, 4, 8, 21, 24, 36, 40, 44, 57, 60, 72, 80]
MOVES = np.random.default_rng(1).normal(0, 0.03, (len(LANDMARKS), 3))
