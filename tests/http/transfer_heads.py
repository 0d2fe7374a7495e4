"""The sample heads as a transfer's input, with the true expressions of each from their generator."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

MESHES = Path(__file__).resolve().parents[2] / "api" / "examples" / "meshes"
sys.path.append(str(MESHES.parent))

from generator.expressions import EXPRESSIONS  # noqa: E402
from generator.features import build_head  # noqa: E402
from generator.files import HEAD, OTHER_HEAD  # noqa: E402


@dataclass
class Sample:
    points: np.ndarray
    triangles: np.ndarray
    marks: dict
    shapes: dict
    parts: dict

    @classmethod
    def of(cls, design):
        head = build_head(design)
        points = design.stretch(head.points)
        shapes = {name: design.stretch(head.points + move(head)) - points for name, move in EXPRESSIONS.items()}
        triangles = fans(face for faces in head.groups.values() for face in faces)
        marks = {name: int(vertex) for name, vertex in head.landmarks.items()}
        return cls(points, triangles, marks, shapes, {name: np.array(head.members(name)) for name in head.groups})

    @property
    def clicks(self):
        return self.points[list(self.marks.values())]

    def mesh(self, **changes):
        return {"vertices": self.points, "faces": self.triangles, **changes}

    def rig(self, **changes):
        return self.mesh(**{"shapes": shape_list(self.shapes), **changes})

    def moved(self, scale=1, offset=0):
        shapes = {name: scale * deltas for name, deltas in self.shapes.items()}
        return replace(self, points=scale * self.points + offset, shapes=shapes)

    def gap(self, deltas, upper, lower):
        """How far the first landmark is above the second."""
        return np.subtract(*(self.points + deltas)[[self.marks[upper], self.marks[lower]], 1])


def fans(faces):
    return np.array([(face[0], *pair) for face in faces for pair in zip(face[1:], face[2:])])


def shape_list(shapes):
    return [{"name": name, "deltas": deltas} for name, deltas in shapes.items()]


SOURCE, TARGET = Sample.of(HEAD), Sample.of(OTHER_HEAD)
NAMES = list(SOURCE.marks)
NO_LANDMARKS = {"landmarks": None, "source_landmarks": None}


def transfer(server, **changes):
    """Clones SOURCE's expressions onto TARGET. A field that is None is left out."""
    fields = {
        "source": SOURCE.rig(),
        "mesh": TARGET.mesh(),
        "source_landmarks": list(SOURCE.marks.values()),
        "landmarks": TARGET.clicks,
        "format": "json",
        **changes,
    }
    return server.post("/v1/transfer", {name: value for name, value in fields.items() if value is not None})


def shapes_of(reply):
    shapes = {shape["name"]: np.array(shape["deltas"], float) for shape in reply.json()["shapes"]}
    assert all(np.isfinite(deltas).all() for deltas in shapes.values())
    return shapes


def worst_error(shapes, truth):
    """The largest, over the shapes, of the RMS error as a share of the RMS motion."""
    assert list(shapes) == list(truth)
    return max(np.linalg.norm(shapes[name] - truth[name]) / np.linalg.norm(truth[name]) for name in truth)
