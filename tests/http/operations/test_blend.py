"""/v1/blend against the formulas of the API."""

from pathlib import Path

import numpy as np
import pytest
from meshes import DOME, FACES, VERTICES, assert_close, obj_text

RANDOM = np.random.default_rng(3)
# Each source moves some vertices far, some a little and some not at all.
DELTAS = RANDOM.normal(0, 0.02, (3, *VERTICES.shape)) * RANDOM.choice([0, 0.1, 1], (3, len(VERTICES), 1))


def moved(delta):
    return {"vertices": VERTICES + delta, "faces": FACES}


def average(deltas, fade):
    lengths = np.linalg.norm(deltas, axis=2, keepdims=True)
    u = np.minimum(1, lengths / np.maximum(fade * lengths.max(0), 1e-300))
    return deltas.sum(0) / np.maximum(1, (3 * u**2 - 2 * u**3).sum(0))


@pytest.fixture
def blend(server):
    return lambda sources, **fields: server.post("/v1/blend", {"mesh": DOME, "sources": sources, **fields})


@pytest.mark.parametrize(
    "fields, combine",
    [
        ({}, lambda deltas: average(deltas, 0.25)),
        ({"fade": 0}, lambda deltas: average(deltas, 0)),
        ({"combine": "average", "fade": 1}, lambda deltas: average(deltas, 1)),
        ({"combine": "add"}, lambda deltas: deltas.sum(0)),
    ],
)
def test_ways_to_combine(blend, fields, combine):
    weights = np.linspace(-0.5, 1.5, len(VERTICES))
    strengths = np.array([1.25, -1, 0.5])
    sources = [{"mesh": moved(d), "strength": s, "weights": weights} for d, s in zip(DELTAS, strengths)]
    reply = blend(sources, **fields)
    assert_close(reply.vertices(), VERTICES + combine(DELTAS * strengths[:, None, None] * weights[:, None]))
    assert blend(sources, **reply.json()["report"]["settings"]).body == reply.body


def test_another_neutral_carries_the_expression_without_the_identity(blend):
    source = {"mesh": moved(VERTICES + DELTAS[0]), "neutral": moved(VERTICES)}
    assert_close(blend([source]).vertices(), VERTICES + DELTAS[0])


def test_shapes_of_the_base_and_of_a_source(blend):
    base, other = ({**DOME, "shapes": [{"name": "smile", "deltas": delta}]} for delta in DELTAS[:2])
    reply = blend([{"shape": "smile"}, {"mesh": other, "shape": "smile", "strength": 2}], mesh=base, combine="add")
    assert_close(reply.vertices(), VERTICES + DELTAS[0] + 2 * DELTAS[1])


def test_halves_are_the_base_s_and_strokes_the_source_s(blend):
    far = moved([10, 0, 0])
    left = blend([{"mesh": far, "weights": {"half": "-x"}}])
    assert_close((left.vertices() - VERTICES)[:, 0], 5 - 5 * np.sign(VERTICES[:, 0]))
    stroke = {"points": [far["vertices"][30]], "radius": 0.1, "flow": 1}
    sprayed = blend([{"mesh": far, "weights": {"strokes": [stroke]}}])
    assert_close((sprayed.vertices() - VERTICES)[:, 0], 10 * np.eye(len(VERTICES))[30])


def test_parts_and_stored_meshes_mix(server):
    stored = server.upload(moved(DELTAS[1]))
    parts = {
        "mesh": obj_text(VERTICES, FACES),
        "sourire é": ("smile.obj", obj_text(VERTICES + DELTAS[0], FACES)),
        "sources": [{"mesh": "@sourire é", "neutral": "@mesh"}, {"mesh": stored, "weights": "@mask"}],
        "mask": "0.5",
        "combine": "add",
    }
    assert_close(server.multipart("/v1/blend", parts).vertices(), VERTICES + DELTAS[0] + DELTAS[1] / 2)


def test_a_blink_is_counted_but_gets_no_warning(server):
    folder = Path(__file__).resolve().parents[3] / "api" / "examples" / "meshes"
    parts = {"mesh": (folder / "head.obj").read_bytes(), "sources": (folder / "blink.obj").read_bytes()}
    report = server.multipart("/v1/blend", {**parts, "format": "json"}).json()["report"]
    assert report["flipped_triangles"] > 0 and report["warnings"] == []
