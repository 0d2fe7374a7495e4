"""Files that differ in their pose or units give a ruined face, so they must not pass in silence."""

import json

import numpy as np
import pytest
from meshes import warning_codes
from test_examples import HEAD, MESHES, SMILE_MOVES, SMILE_VERTICES, vertices

NEUTRAL = {"obj": (MESHES / "head.obj").read_text()}
TARGETS = HEAD[SMILE_VERTICES] + SMILE_MOVES
JAW_OPEN = vertices("jaw_open")


@pytest.mark.parametrize(
    "fields, is_far",
    [
        ({"targets": TARGETS}, False),
        ({"targets": JAW_OPEN[SMILE_VERTICES]}, False),
        ({"targets": 10 * TARGETS, "align": "similarity"}, False),
        ({"targets": 10 * TARGETS}, True),
        ({"targets": SMILE_MOVES}, True),
        ({"displacements": TARGETS}, True),
    ],
)
def test_targets(server, fields, is_far):
    reply = server.post("/v1/deform", {"mesh": NEUTRAL, "landmarks": SMILE_VERTICES, "format": "json", **fields})
    assert ("far_targets" in warning_codes(reply)) == is_far


@pytest.mark.parametrize("path, field", [("/v1/blend", "sources"), ("/v1/transfer", "shapes")])
@pytest.mark.parametrize(
    "points, is_far",
    [(JAW_OPEN, False), (JAW_OPEN + [20, 0, 0], True), (JAW_OPEN / 100, True), (JAW_OPEN * 2.54, True)],
)
def test_expressions(server, path, field, points, is_far):
    parts = {"mesh": NEUTRAL, field: ("jaw.json", {"vertices": points})}
    reply = server.multipart(path, {**parts, **({"source": NEUTRAL} if field == "shapes" else {})}).ok()
    details = {item["code"]: item["detail"] for item in json.loads(reply.headers["Facewarp-Report"])["warnings"]}
    assert (f"{field}[0].mesh (jaw)" in details.get("far_expression", "")) == is_far


def test_a_source_may_be_as_far_away_as_its_own_neutral(server):
    aside = np.array([20, 0, 0])
    source = {"mesh": {"vertices": JAW_OPEN + aside}, "neutral": {"vertices": HEAD + aside}}
    assert warning_codes(server.post("/v1/blend", {"mesh": NEUTRAL, "sources": [source], "format": "json"})) == []
