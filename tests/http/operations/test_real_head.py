"""The ICT FaceKit head, when the shared data is there."""

import json

import numpy as np
import pytest
from client import obj_rows
from meshes import assert_close, obj_text
from scipy.interpolate import RBFInterpolator
from test_animate import glb_playback


@pytest.fixture(scope="module")
def head(shared_data):
    file = (shared_data / "ict-facekit" / "generic_neutral_mesh.obj").read_bytes()
    landmarks = json.loads((shared_data / "ict-facekit" / "landmarks.json").read_text())["landmarks68"]
    return file, obj_rows(file, b"v"), landmarks


def all_but_vertices(file):
    return [line for line in file.splitlines(keepends=True) if not line.startswith((b"v ", b"vn "))]


def test_a_warp_matches_scipy_and_keeps_the_file(server, head):
    file, vertices, landmarks = head
    moves = 0.3 * np.sin(vertices[landmarks] / 3)
    request = {"landmarks": landmarks, "displacements": moves, "kernel": "thin_plate"}
    reply = server.multipart("/v1/deform", {"mesh": file, "request": request})
    assert_close(reply.vertices(), vertices + RBFInterpolator(vertices[landmarks], moves)(vertices), 1e-5)
    assert all_but_vertices(reply.body) == all_but_vertices(file)


def test_no_motion_gives_the_same_file(server, head):
    file, _, landmarks = head
    assert server.multipart("/v1/deform", {"mesh": file, "landmarks": landmarks, "reference": file}).ok().body == file


SKIN = slice(9409)
TEETH = slice(17039, 21451)
LEFT_EYE = slice(21451, 23021)


@pytest.fixture(scope="module")
def expressions(shared_data):
    model = np.load(shared_data / "ict-facekit" / "model.npz")
    return dict(zip(model["names"], model["expressions"].astype(float), strict=True))


@pytest.mark.parametrize(("name", "limit"), [("jawOpen", 0.4), ("eyeBlink_L", 0.7), ("mouthSmile_L", 0.4)])
def test_auto_rebuilds_an_expression_from_its_landmarks(server, head, expressions, name, limit):
    file, vertices, landmarks = head
    truth = expressions[name]
    request = {"landmarks": landmarks, "displacements": truth[landmarks], "format": "f32"}
    found = server.multipart("/v1/deform", {"mesh": file, "request": request}).vertices() - vertices
    assert_close(found[landmarks], truth[landmarks], 1e-5)
    assert np.linalg.norm((found - truth)[SKIN]) < limit * np.linalg.norm(truth[SKIN])


def test_teeth_in_a_glb_stay_near_their_place_in_the_point_cache(server, shared_data, head, expressions):
    _, vertices, landmarks = head
    shapes = [expressions[name][landmarks] for name in ("jawOpen", "mouthSmile_L")]
    frames = vertices[landmarks] + np.tensordot(np.random.default_rng(1).uniform(size=(20, 2)), shapes, 1)
    mesh = obj_text(vertices, np.load(shared_data / "ict-facekit" / "model.npz")["triangles"])
    cache, glb = (
        server.multipart("/v1/animate", {"mesh": mesh, "landmarks": landmarks, "frames": frames, "format": name})
        for name in ("f32", "glb")
    )
    exact, played = cache.vertices().reshape(20, -1, 3), glb_playback(glb)[2]
    assert_close(played[:, TEETH], exact[:, TEETH], 0.4)


def test_a_closing_lid_stays_outside_the_eyeball(server, head, expressions):
    file, vertices, landmarks = head
    request = {"landmarks": landmarks, "displacements": expressions["eyeBlink_L"][landmarks], "format": "f32"}
    closed = server.multipart("/v1/deform", {"mesh": file, "request": request}).vertices()
    cornea = vertices[LEFT_EYE][vertices[LEFT_EYE, 2].argmax()]
    over_it = np.linalg.norm((closed[SKIN] - cornea)[:, :2], axis=1) < 0.15
    assert closed[SKIN][over_it, 2].max() > cornea[2]
