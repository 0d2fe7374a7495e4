"""refit, against motions whose answer is known."""

import json

import numpy as np
import pytest
from character import character
from client import to_json
from meshes import assert_close, grid, obj_text, warning_codes
from scipy.spatial.transform import Rotation
from transfer_heads import fans, shape_list, shapes_of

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


def heights_over(points, vertices, faces):
    """How far a sheet of triangles is above each point in z, or NaN where it is not over it."""
    corners = vertices[fans(faces)]
    edges = corners[:, 1:] - corners[:, :1]
    u, v = np.einsum("ptj,tjk->kpt", points[:, None, :2] - corners[:, 0, :2], np.linalg.inv(edges[..., :2]))
    heights = corners[:, 0, 2] + u * edges[:, 0, 2] + v * edges[:, 1, 2] - points[:, 2:]
    return np.fmax.reduce(np.where((u >= 0) & (v >= 0) & (u + v <= 1), heights, np.nan), axis=1)


@pytest.mark.parametrize("side", [2, 4, 9])
@pytest.mark.parametrize("winding", [1, -1])
def test_skin_does_not_come_through_a_coarse_garment(refit, side, winding):
    rng = np.random.default_rng(side)
    skin, skin_faces = grid(41)
    cloth, faces = grid(side)
    cloth = cloth * 0.9 + [0, 0, 0.02]
    for centre, height in zip(rng.uniform(-0.7, 0.7, (6, 3)) * [1, 1, 0], rng.uniform(0.05, 0.4, 6)):
        swollen = skin + np.exp(-30 * np.sum((skin - centre) ** 2, 1))[:, None] * [0.05, 0, height]
        moved = refit(mesh(cloth, faces), swollen @ TURN, skin, np.array(skin_faces)[:, ::winding]).vertices() @ TURN.T
        assert 0 < np.nanmin(heights_over(swollen, moved, faces)) < 0.1


def test_a_coarse_sleeve_clears_a_muscle_and_its_layers_keep_their_order(refit):
    def tube(side, radius):
        points, faces = grid(side)
        angle = np.pi * points[:, 0]
        return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), 3 * points[:, 1]]).round(9), faces

    (arm, arm_faces), (shirt, faces), (coat, _) = tube(41, 1), tube(7, 1.2), tube(7, 1.3)
    muscle = arm * (1 + np.exp(-6 * np.sum((arm - [0, 1, 0.5]) ** 2, 1))[:, None] * [0.5, 0.5, 0])
    layers = mesh(np.r_[shirt, coat], np.r_[faces, np.add(faces, len(shirt))])
    inner, outer = np.split(refit(layers, muscle, arm, arm_faces).vertices(), 2)
    front = [face for face in faces if shirt[face, 1].min() >= 0]
    assert np.nanmin(heights_over(muscle[:, [0, 2, 1]], inner[:, [0, 2, 1]], front)) > 0
    assert (np.linalg.norm(outer[:, :2], axis=1) > np.linalg.norm(inner[:, :2], axis=1)).all()


def test_without_after_each_shape_of_the_body_becomes_one_of_the_mesh(server, refit):
    poses = {"bulge": BULGED, "still": BODY, "turn": BODY @ TURN}
    body = mesh(BODY, BODY_FACES) | {"shapes": shape_list({name: pose - BODY for name, pose in poses.items()})}
    request = {"mesh": {"obj": obj_text(CLOTH, SHEET_FACES).decode()}, "before": body}
    shapes = shapes_of(server.post("/v1/refit", request | {"format": "json"}))
    assert list(shapes) == list(poses)
    for name, pose in poses.items():
        assert_close(CLOTH + shapes[name], refit(mesh(CLOTH, SHEET_FACES), pose).vertices(), 1e-4)
    assert list(shapes_of(server.post("/v1/refit", request | {"format": "json", "shapes": [{"shape": "*t*"}]}))) == [
        "still",
        "turn",
    ]
    assert server.post("/v1/refit", request).ok().body[:4] == b"glTF"
    assert server.post("/v1/refit", request | {"format": "zip"}).ok().body[:2] == b"PK"
    server.post("/v1/refit", request | {"format": "obj"}).problem(400, "holds shapes")
    server.post("/v1/refit", request | {"before": mesh(BODY, BODY_FACES)}).problem(400, "after is missing")
    assert b"after.obj" in refit(request["mesh"], BULGED, format="zip").ok().body


def test_a_beard_gets_the_heads_shapes_and_clothes_get_none(server):
    one = character(with_shapes=True)

    def part(*names):
        nodes = np.concatenate([one.parts[name] for name in names])
        places = np.full(len(one.points), -1)
        places[nodes] = range(len(nodes))
        return nodes, mesh(one.points[nodes], places[one.triangles[(places[one.triangles] >= 0).all(1)]])

    (head, before), (worn, item) = part("skin", "eye_left", "eye_right"), part("beard", "trousers", "glasses")
    before["shapes"] = shape_list({name: deltas[head] for name, deltas in one.shapes.items()})
    shapes = shapes_of(server.post("/v1/refit", {"mesh": item, "before": before}))
    is_beard = np.isin(worn, one.parts["beard"])
    assert not np.any([deltas[~is_beard] for deltas in shapes.values()]) and not shapes["blink"].any()
    truth = one.shapes["jaw_open"][worn]
    assert np.linalg.norm(shapes["jaw_open"] - truth) < 0.1 * np.linalg.norm(truth)


@pytest.mark.parametrize("first, end", [(21451, 24591), (25351, 26719)], ids=["eyeballs", "lashes"])
def test_what_the_lids_slide_over_does_not_give_way(refit, shared_data, first, end):
    """When the jaw opens they stay, and when a brow comes down they move by millimetres."""
    model = np.load(shared_data / "ict-facekit/model.npz")
    vertices, triangles, skin = model["vertices"].astype(float), model["triangles"], 14062
    item = mesh(vertices[first:end], triangles[(triangles[:, 0] >= first) & (triangles[:, 0] < end)] - first)
    for name in "jawOpen", "browDown_R":
        posed = vertices + model["expressions"][list(model["names"]).index(name)]
        reply = refit(item, posed[:skin], vertices[:skin], triangles[triangles[:, 0] < skin])
        assert_close(reply.vertices(), posed[first:end], 0.3)
