"""Takes of shape weights through /v1/animate. tests/unit/shape_take.c covers the layouts."""

import json

import numpy as np
import pytest
from gltf_files import Glb
from meshes import assert_close

VERTICES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
DELTAS = np.eye(3)[:, None] * np.array([1, 2, 3])[:, None]
NAMES = ["AK_25_JawOpen", "grin", "eyeBlink_L"]
MESH = {"vertices": VERTICES, "faces": [[0, 1, 2]], "shapes": [{"name": n, "deltas": d} for n, d in zip(NAMES, DELTAS)]}
TAKE = (
    "Timecode,BlendShapeCount,EyeBlinkLeft,JawOpen,HeadYaw\n"
    "09:59:59:56.500,3,1,0,20\n09:59:59:58.500,3,1,0.25,20\n10:00:00:02.500,3,0,0.75,20\n"
)
WEIGHTS = np.array([[0, 0, 1], [0.25, 0, 1], [0.5, 0, 0.5], [0.75, 0, 0]])


@pytest.fixture
def animate(server):
    return lambda mesh=MESH, frames=TAKE, **fields: server.multipart(
        "/v1/animate", {"mesh": mesh, "frames": frames, **fields}
    )


def test_a_point_cache_keeps_the_clock_and_reports_idle_columns(animate):
    reply = animate(format="mdd").ok()
    numbers = np.frombuffer(reply.body, ">f4", offset=8)
    assert_close(numbers[:4], np.arange(4) / 30)
    assert_close(numbers[4:].reshape(4, 3, 3), VERTICES + np.tensordot(WEIGHTS, DELTAS, 1))
    assert json.loads(reply.headers["Facewarp-Report"])["idle_columns"] == ["HeadYaw"]


def test_a_range_at_another_rate_and_strength(animate):
    found = animate(format="f32", fps=60, first=1, count=2, strength=2).vertices().reshape(2, 3, 3)
    assert_close(found, VERTICES + np.tensordot([[0.25, 0, 2], [0.5, 0, 2]], DELTAS, 1))


def test_frames_in_the_request(server):
    reply = server.post("/v1/animate", {"mesh": MESH, "frames": [{"grin": 0.5}, {"grin": 1}], "format": "f32"})
    assert_close(reply.vertices().reshape(2, 3, 3), [VERTICES + DELTAS[1] / 2, VERTICES + DELTAS[1]])


def test_a_glb_animates_its_own_shapes_and_keeps_earlier_takes(animate):
    first = animate(format="glb").ok().body
    second = Glb(animate(first, format="glb", strength=0.5).ok().body)
    assert second.json["meshes"][0]["extras"]["targetNames"] == NAMES and len(second.json["animations"]) == 2
    for animation, strength in zip(second.json["animations"], (1, 0.5)):
        (sampler,) = animation["samplers"]
        assert_close(second.accessor(sampler["input"]).ravel(), np.arange(4) / 30)
        assert_close(second.accessor(sampler["output"]).reshape(4, 3), strength * WEIGHTS)


def test_refusals_name_the_cause(animate):
    animate({"vertices": VERTICES}).problem(422, "no shapes", "rig")
    animate(frames="time,frown\n0,1\n").problem(422, "frown", "grin")
    animate(rest=0).problem(400, "landmarks is missing", "rest")
    animate(frames=TAKE.replace("0.25", "much")).problem(400, "part frames", "line 3", "much")
    animate(frames="time (s),grin\n0,0\n100,1\n", fps=100000).problem(413, "1000000")
