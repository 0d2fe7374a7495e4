"""How far /v1/transfer is from the truth, on generated heads whose 52 expressions are known."""

from functools import cache

import numpy as np
import pytest
from meshes import warning_codes
from transfer_heads import shape_list, shapes_of  # which puts the generator on the path

# isort: split
from generator.template.head import build_head
from generator.template.shapes import build_shapes
from generator.template.strangers import build_stranger

# One for each region and kind of motion. All 52 would only make the request slow.
NAMES = ("jawOpen", "mouthSmileLeft", "mouthPucker", "mouthUpperUpRight", "eyeBlinkLeft", "browInnerUp", "cheekPuff")
ALL_MARKS = tuple(range(68))
FEW_MARKS = (4, 8, 12, 19, 24, 27, 30, 31, 35, 36, 37, 39, 41, 42, 44, 45, 46, 48, 51, 54, 57, 62, 66)


@cache
def template():
    mesh, marks = build_head()
    shapes = build_shapes(mesh)
    rig = shape_list({name: shapes[name].round(4) for name in NAMES})
    return {"vertices": mesh.points.round(4), "faces": mesh.triangles(), "shapes": rig}, marks


def errors(server, seed, chosen, adapt):
    """RMS errors as shares of the RMS motion: on the face, in its worst shape, and on the whole head with its teeth."""
    (source, marks), stranger = template(), build_stranger(seed)
    fields = {
        "source": source,
        "source_landmarks": marks[list(chosen)],
        "mesh": {"vertices": stranger.points, "faces": stranger.triangles},
        "landmarks": stranger.landmarks[list(chosen)],
        "adapt": adapt,
        "format": "json",
    }
    reply = server.post("/v1/transfer", fields)
    assert warning_codes(reply) == []
    truth, face = stranger.shapes if adapt else stranger.plain_shapes, stranger.face
    found, true = (np.array([shapes[name] for name in NAMES]) for shapes in (shapes_of(reply), truth))
    if not adapt:  # The ratio of two faces' sizes has no single answer, so one gain is forgiven.
        found *= np.clip(np.vdot(found[:, face], true[:, face]) / np.vdot(found[:, face], found[:, face]), 0.85, 1.15)
    miss = found - true
    each = np.linalg.norm(miss[:, face], axis=(1, 2)) / np.linalg.norm(true[:, face], axis=(1, 2))
    on_face = np.linalg.norm(miss[:, face]) / np.linalg.norm(true[:, face])
    return on_face, each.max(), np.linalg.norm(miss) / np.linalg.norm(true)


# Each bound is a little above the worst of the first eight seeds.
@pytest.mark.parametrize(
    "seed, chosen, adapt, bounds",
    [
        (0, ALL_MARKS, 0, (0.038, 0.052, 0.056)),
        (1, ALL_MARKS, 0, (0.038, 0.052, 0.056)),
        (2, FEW_MARKS, 0, (0.041, 0.06, 0.064)),
        (3, ALL_MARKS, 1, (0.09, 0.14, 0.085)),
    ],
)
def test_expressions_are_close_to_the_true_ones(server, seed, chosen, adapt, bounds):
    np.testing.assert_array_less(errors(server, seed, chosen, adapt), bounds)
