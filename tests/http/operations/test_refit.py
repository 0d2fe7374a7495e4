"""refit, against motions whose answer is known."""

import json

import numpy as np
import pytest
from client import to_json
from meshes import assert_close, grid, obj_text, warning_codes
from scipy.spatial.transform import Rotation

BODY, BODY_FACES = grid(15, 0.5)
SHEET, SHEET_FACES = grid(12, 0.5)
CLOTH = SHEET * [1.4, 0.7, 1] + [0, 0, 0.3]
BULGED = BODY + np.exp(-4 * (BODY[:, :1] - 0.3) ** 2) * [0.1, 0, 0.4]
TURN = Rotation.from_rotvec([0.9, -1.7, 0.4]).as_matrix()


def mesh(vertices, faces):
    return {"vertices": vertices, "faces": faces}


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


@pytest.fixture
def refit(server):
    def post(item, after, before=BODY, faces=BODY_FACES, **fields):
        request = {"mesh": item, "before": mesh(before, faces), "after": {"vertices": after}}
        return server.post("/v1/refit", {"format": "json", "precision": 17, **request, **fields})

    return post


@pytest.mark.parametrize("scale", [1, 0.01, 2.5])
@pytest.mark.parametrize("faces", [SHEET_FACES, []])
def test_a_pose_is_reproduced(refit, scale, faces):
    reply = refit(mesh(CLOTH, faces), scale * BODY @ TURN + 3)
    assert_close(reply.vertices(), scale * CLOTH @ TURN + 3, 1e-9)


def test_no_change_changes_no_byte(refit):
    text = "# a hat\ng hat\n" + obj_text(CLOTH, SHEET_FACES).decode()
    assert refit({"obj": text}, BODY, format="obj", rigid=["hat"]).ok().body.decode() == text


def test_vertices_on_before_land_on_after(refit):
    assert_close(refit(mesh(BODY, BODY_FACES), BULGED).vertices(), BULGED, 1e-9)


def test_a_skirt_stretches_evenly_between_legs(refit):
    leg, faces = grid(5)
    legs = np.r_[leg * 0.2 - [1, 0, 0], leg * 0.2 + [1, 0, 0]]
    step = np.repeat([[0, -0.5, 0], [0, 0.5, 0]], len(leg), axis=0)
    skirt, skirt_faces = grid(30)
    skirt = skirt * [1, 0.2, 1] + [0, 0, 0.2]
    reply = refit(mesh(skirt, skirt_faces), legs + step, legs, np.r_[faces, np.add(faces, len(leg))])
    motion = (reply.vertices() - skirt)[:, 1]
    assert np.ptp(motion[np.array(skirt_faces)], axis=1).max() < 0.08
    assert np.abs(motion[np.abs(skirt[:, 0]) == 1]).min() > 0.4


def test_seams_stay_shut(refit):
    corners = np.ravel(SHEET_FACES)
    split = refit(mesh(CLOTH[corners], np.arange(len(corners)).reshape(-1, 4)), BULGED).vertices()
    assert_close(split, refit(mesh(CLOTH, SHEET_FACES), BULGED).vertices()[corners], 1e-9)


def test_a_rigid_group_keeps_its_shape_and_goes_along(refit):
    lines = obj_text(CLOTH, SHEET_FACES).decode().splitlines()
    lines.insert(-44, "g buckle")
    buckle = np.unique(SHEET_FACES[-44:])
    item = {"obj": "\n".join(lines)}
    soft, stiff = (refit(item, BULGED, rigid=rigid).vertices()[buckle] for rigid in ([], "buckle"))
    assert np.abs(distances(soft) - distances(CLOTH[buckle])).max() > 0.05
    assert_close(distances(stiff), distances(CLOTH[buckle]), 1e-9)
    assert_close(stiff.mean(axis=0), soft.mean(axis=0))
    refit(item, BULGED, rigid=["belt"]).problem(422, "rigid[0]", "belt", "buckle")


def test_another_after_reuses_the_binding(refit):
    replies = [refit(mesh(CLOTH + 0.0123, SHEET_FACES), after).ok() for after in (BULGED, BODY * 2)]
    assert [reply.headers["Facewarp-Cache"] for reply in replies] == ["miss", "hit"]


def test_unsuitable_bodies_are_named(refit):
    item = mesh(CLOTH, SHEET_FACES)
    refit(item, BULGED, faces=[]).problem(422, "before has no faces")
    refit(item, BULGED, BODY * 0).problem(422, "before has no faces with an area")
    assert "after has 224 vertices" in refit(item, BULGED[1:]).body.decode()
    assert warning_codes(refit(item, BODY + 1)) == []
    assert warning_codes(refit(mesh(CLOTH + [0, 0, 9], SHEET_FACES), BODY + 1)) == ["far_mesh"]


@pytest.mark.parametrize("before", [BODY, BODY * 1e-20])
@pytest.mark.parametrize("item", [CLOTH, CLOTH * 0, CLOTH * [1, 0, 0]])
def test_collapsed_meshes_still_follow_a_shift(refit, before, item):
    assert_close(refit(mesh(item, SHEET_FACES), before + 1, before).vertices(), item + 1)


def test_an_upper_tooth_is_not_drawn_out_by_the_lower_lip(refit, shared_data):
    model = np.load(shared_data / "ict-facekit/model.npz")
    vertices, triangles = model["vertices"].astype(float), model["triangles"]
    opened = vertices + model["expressions"][list(model["names"]).index("jawOpen")]
    skin, incisor = 14062, slice(18067, 18143)
    own = triangles[(triangles[:, 0] >= incisor.start) & (triangles[:, 0] < incisor.stop)] - incisor.start
    reply = refit(mesh(vertices[incisor], own), opened[:skin], vertices[:skin], triangles[triangles[:, 0] < skin])
    assert_close(reply.vertices(), opened[incisor], 0.5)


@pytest.mark.parametrize("name", ["hat", "top hat", "7"])
def test_one_rigid_group_can_be_typed_in_a_form_a_query_or_a_flag(server, run_facewarp, tmp_path, name):
    group = {"name": name, "first_face": 0, "face_count": len(SHEET_FACES)}
    parts = {"mesh": {**mesh(CLOTH, SHEET_FACES), "groups": [group]}, "before": mesh(BODY, BODY_FACES)}
    parts["after"] = {"vertices": BULGED}
    flags = []
    for field, value in parts.items():
        (tmp_path / field).write_bytes(to_json(value))
        flags += [f"--{field}", tmp_path / field]
    results = [
        server.multipart("/v1/refit", {**parts, "rigid": name}).vertices(),
        server.multipart("/v1/refit", parts, query={"rigid": name}).vertices(),
        np.array(json.loads(run_facewarp("refit", *flags, "--rigid", name, check=True).stdout)["vertices"]),
    ]
    for moved in results:
        assert_close(distances(moved), distances(CLOTH), 1e-5)
        assert np.abs(moved - CLOTH).max() > 0.05
