"""The ICT FaceKit head, when the shared data is there."""

import json

import numpy as np
import pytest
from client import obj_rows
from meshes import assert_close
from scipy.interpolate import RBFInterpolator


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
