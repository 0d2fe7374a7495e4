"""Meshes that must number their vertices alike."""

import numpy as np
import pytest
from meshes import assert_close, grid, warning_codes

VERTICES, QUADS = map(np.array, grid(20, bulge=0.8))
SMILE = VERTICES + [0, 0, 0.1] * np.abs(VERTICES[:, :1])
BASE = {"vertices": VERTICES, "faces": QUADS}
CUTS = [QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), QUADS[:, [1, 2, 3, 1, 3, 0]].reshape(-1, 3)]
SHUFFLE = np.random.default_rng(1).permutation(len(VERTICES))
ONE_SWAP = np.r_[:50, 250, 51:250, 50, 251 : len(VERTICES)]


def renumbered(order):
    return {"vertices": SMILE[order], "faces": np.argsort(order)[QUADS]}


@pytest.mark.parametrize(
    "other", [renumbered(SHUFFLE), renumbered(ONE_SWAP), {"vertices": SMILE[SHUFFLE]}], ids=["all", "two", "points"]
)
@pytest.mark.parametrize(
    "path, name, fields",
    [
        ("blend", "sources[0].mesh", lambda other: {"sources": [{"mesh": other}]}),
        ("blend", "sources[0].neutral", lambda other: {"sources": [{"mesh": BASE, "neutral": other}]}),
        ("transfer", "shapes[0].mesh", lambda other: {"source": BASE, "shapes": [{"name": "a", "mesh": other}]}),
        ("refit", "after", lambda other: {"before": BASE, "after": other}),
        ("deform", "reference", lambda other: {"landmarks": [0, 19, 210], "reference": other}),
    ],
)
def test_another_order_is_refused(server, path, name, fields, other):
    reply = server.post(f"/v1/{path}", {"mesh": BASE, **fields(other)})
    reply.problem(422, name, "another order", "transfer", code="count_mismatch")


@pytest.mark.parametrize(
    "base_faces, faces, warnings",
    [
        (QUADS, CUTS[0], []),
        (CUTS[0], CUTS[1], []),
        (CUTS[1], QUADS[::-1, ::-1], []),
        (QUADS, [], []),
        (CUTS[0], CUTS[1][:300], ["connectivity_mismatch"]),
    ],
)
def test_the_same_order_with_other_faces_blends(server, base_faces, faces, warnings):
    sources = [{"mesh": {"vertices": SMILE, "faces": faces}}]
    reply = server.post("/v1/blend", {"mesh": BASE | {"faces": base_faces}, "sources": sources})
    assert_close(reply.vertices(), SMILE)
    assert warning_codes(reply) == warnings
