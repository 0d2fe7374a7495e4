"""Replays the requests in api/examples and checks their geometry against the sample files."""

import json
import re

import numpy as np
import pytest
from client import obj_rows
from conftest import ROOT
from gltf_files import Glb
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist
from test_animate import pc2_frames, warnings
from test_openapi import check_reply, json_request, validate

MESHES = ROOT / "api" / "examples" / "meshes"
REQUESTS = {path.stem: path.read_text() for path in sorted((MESHES.parent / "requests").glob("*.json"))}
TOLERANCE = 1e-5  # centimetres; above the rounding of the OBJ text


def vertices(name):
    return obj_rows((MESHES / f"{name}.obj").read_bytes(), b"v")


def landmarks(name, member="vertex"):
    return {item["name"]: item[member] for item in json.loads((MESHES / f"{name}.landmarks.json").read_text())}


def route_of(name):
    return "/v1/" + name.split("_")[0]


def replay(server, name):
    parts = {part: (part, (MESHES / part).read_bytes()) for part in re.findall(r'"@([^"]+)"', REQUESTS[name])}
    return server.multipart(route_of(name), {"request": REQUESTS[name], **parts}).ok()


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=TOLERANCE)


HEAD = vertices("head")
MARKS = landmarks("head")
SMILE_VERTICES = list(landmarks("smile").values())
SMILE_MOVES = np.array(list(landmarks("smile", "displacement").values()))


@pytest.mark.parametrize("name", REQUESTS)
def test_request_and_reply_match_the_specification(server, name):
    validate(json.loads(REQUESTS[name]), json_request(route_of(name))["schema"])
    check_reply("POST", route_of(name), replay(server, name))


def test_the_default_deform_meets_its_landmarks_and_resembles_the_smile(server):
    reply = replay(server, "deform_smile")
    moved, smile = reply.vertices(), vertices("smile")
    assert_close((moved - HEAD)[SMILE_VERTICES], SMILE_MOVES)
    assert np.linalg.norm(moved - smile) < 0.6 * np.linalg.norm(HEAD - smile)
    assert json.loads(reply.headers["Facewarp-Report"])["warnings"] == []


def test_the_gaussian_deform_matches_scipy(server):
    width = json.loads(REQUESTS["deform_gaussian"])["c"]
    field = RBFInterpolator(HEAD[SMILE_VERTICES], SMILE_MOVES, kernel="gaussian", epsilon=1 / width, degree=-1)
    assert_close(replay(server, "deform_gaussian").vertices(), HEAD + field(HEAD))


def test_the_reference_deform_matches_scipy(server):
    targets = vertices("other_head")[[landmarks("other_head")[name] for name in MARKS]]
    warp = RBFInterpolator(HEAD[list(MARKS.values())], targets, kernel="linear", degree=1)
    assert_close(replay(server, "deform_reference").vertices(), warp(HEAD))


def test_the_wink_exaggerates_the_smile_and_closes_only_the_left_eye(server):
    moved = replay(server, "blend_wink").vertices()
    blink = vertices("blink") - HEAD
    beyond_the_smile = moved - (HEAD + 1.25 * (vertices("smile") - HEAD))
    assert_close(beyond_the_smile[~blink.any(axis=1)], 0)
    left, right = MARKS["lid_upper_left"], MARKS["lid_upper_right"]
    assert beyond_the_smile[left, 1] == pytest.approx(blink[left, 1], rel=0.05)
    assert blink[right, 1] < -1
    assert_close(beyond_the_smile[right], 0)


def test_the_transfer_opens_the_jaw_and_closes_the_eyes_of_the_other_head(server):
    glb, other, marks = (
        Glb(replay(server, "transfer_expressions").body),
        vertices("other_head"),
        landmarks("other_head"),
    )
    assert glb.json["meshes"][0]["extras"]["targetNames"] == ["jawOpen", "blink", "smile"]
    primitives = [primitive for mesh in glb.json["meshes"] for primitive in mesh["primitives"]]
    neutral = np.vstack([glb.accessor(primitive["attributes"]["POSITION"]) for primitive in primitives])
    at = dict(zip(marks, cdist(other[list(marks.values())], neutral).argmin(axis=1)))
    jaw, blink = (np.vstack([glb.accessor(p["targets"][i]["POSITION"]) for p in primitives]) for i in (0, 1))
    assert jaw[at["chin"], 1] == pytest.approx((vertices("jaw_open") - HEAD)[MARKS["chin"], 1], rel=0.3)
    assert not jaw[neutral[:, 1].argmax()].any()
    opening, closed = (p[at["lid_upper_left"], 1] - p[at["lid_lower_left"], 1] for p in (neutral, neutral + blink))
    assert abs(closed) < 0.15 * opening


def test_the_moustache_moves_as_the_lip_under_it_does(server):
    strip = np.array(json.loads(REQUESTS["refit_moustache"])["mesh"]["vertices"])
    of_lip = (vertices("smile") - HEAD)[cdist(strip, HEAD).argmin(axis=1)]
    motion = replay(server, "refit_moustache").vertices() - strip
    assert np.linalg.norm(motion - of_lip) < 0.25 * np.linalg.norm(of_lip)


def test_the_take_in_millimetres_smiles_at_the_scale_of_the_head(server):
    reply = replay(server, "animate_smile")
    frames, marked = pc2_frames(reply), json.loads(REQUESTS["animate_smile"])["landmarks"]
    assert_close(frames[[0, 4]], [HEAD, HEAD])
    # The markers are rounded to whole millimetres.
    np.testing.assert_allclose(frames[2, marked], vertices("smile")[marked], atol=0.1)
    rise = (frames - HEAD)[:, MARKS["mouth_corner_left"], 1]
    assert 0 < rise[1] < rise[2], "the lost marker is filled in"
    assert set(warnings(reply)) == {"missing_markers"}


def test_the_brow_stroke_paints_both_brows_and_nothing_else(server):
    weights = np.array(replay(server, "weights_brows").json()["weights"])
    (stroke,) = json.loads(REQUESTS["weights_brows"])["weights"]["strokes"]
    folded = np.column_stack([abs(HEAD[:, 0]), HEAD[:, 1:]])
    # The points hover slightly off the skin, hence the margin.
    is_far = cdist(folded, stroke["points"]).min(axis=1) > 1.1 * stroke["radius"]
    assert not weights[is_far].any()
    left, right = weights[[MARKS["brow_middle_left"], MARKS["brow_middle_right"]]]
    assert left > stroke["flow"], "overlapping puffs add up"
    assert right == pytest.approx(left, rel=0.02)
