"""Joints follow the vertices that they carry. The answers come from skinning in NumPy."""

import json
import re

import numpy as np
import pytest
from character import character
from gltf_files import build, pack
from meshes import assert_close
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from skinning import Rig, carry, matrix_of
from test_gltf import deform
from test_gltf_assets import TURN, linear, requiring

OFFSET = np.array([1, 2, 3.0])
SIMILAR = 1.2 * TURN
SHEAR = np.array([[1.3, 0.2, 0], [0, 0.8, 0.1], [0.1, 0, 1.1]])
ARMATURE, HIPS, SPINE, HEAD, TIP, HAT, BODY, COAT = range(8)
BONES = [HIPS, SPINE, HEAD, TIP]


def turn(*vector):
    return Rotation.from_rotvec(vector).as_quat().tolist()


def figure(posed=False, quantized=False, interpolation="LINEAR", **members):
    """A body and a coat with a skin each, and a hat without, on a skeleton in centimetres whose head is a matrix."""
    head = matrix_of({"translation": [0, 40, 5], "rotation": turn(0.2, 0, 0)})
    nodes = [
        {"scale": [0.01] * 3, "rotation": turn(0, 0.5, 0), "children": [HIPS]},
        {"translation": [0, 50, 0], "rotation": turn(0, 0, 0.1), "children": [SPINE]},
        {"translation": [0, 40, 0], "children": [HEAD]},
        {"matrix": head.T.ravel().tolist(), "children": [TIP, HAT]},
        {"translation": [0, 30, 0]},
        {"mesh": 0, "translation": [0, 20, 0], "scale": [10, 10, 10]},
        {"mesh": 1, "skin": 0},
        {"mesh": 2, "skin": 1},
    ]
    binds = np.linalg.inv(Rig(build([], nodes=nodes)).worlds()[[HIPS, SPINE, HEAD]])
    if posed:
        nodes[SPINE]["rotation"] = turn(0.6, 0, 0.3)

    directions = np.random.default_rng(1).normal(size=(200, 3))
    points = directions / np.linalg.norm(directions, axis=1, keepdims=True) * [0.3, 0.7, 0.2] + [0, 1, 0]
    weights = np.exp(-(((points[:, 1:2] - [0.6, 1, 1.4]) / 0.25) ** 2))
    weights = np.pad(weights / weights.sum(axis=1, keepdims=True), [(0, 0), (0, 1)])
    joints = np.tile(np.uint8([0, 1, 2, 0]), (200, 1))
    stored, unpack = points, np.eye(4)
    if quantized:
        stored, unpack = np.int16(points * 1e4), np.diag([1e-4, 1e-4, 1e-4, 1])

    steps, bends = np.array([[0, 50, 0], [30, 45, 10.0]]), np.array([turn(0, 0, 0.1), turn(0.7, 0.2, 0)])
    if interpolation == "CUBICSPLINE":
        steps = np.array([[1, 2, 3], steps[0], [4, 5, 6], [7, 8, 9], steps[1], [0, 0, 0]])
    arrays = [points, ConvexHull(points).simplices.ravel().astype(int), stored, joints, weights]
    arrays += [(binds @ unpack).transpose(0, 2, 1), 1.1 * points, binds[::-1].transpose(0, 2, 1)]
    arrays += [joints * np.uint8([1, 1, 0, 0]), weights[:, [2, 1, 3, 3]], joints * np.uint8([0, 0, 1, 0])]
    arrays += [weights[:, [3, 3, 0, 3]], np.array([0.0, 1]), steps, bends, 0.1 * points]
    attributes = [
        {"POSITION": 0},
        {"POSITION": 2, "JOINTS_0": 3, "WEIGHTS_0": 4},
        {"POSITION": 6, "JOINTS_0": 8, "WEIGHTS_0": 9, "JOINTS_1": 10, "WEIGHTS_1": 11},
    ]
    meshes = [{"primitives": [{"attributes": each, "indices": 1}]} for each in attributes]
    meshes[0]["primitives"][0]["targets"] = meshes[2]["primitives"][0]["targets"] = [{"POSITION": 15}]
    driven = [(0, HIPS, "translation"), (1, HIPS, "rotation"), (1, SPINE, "rotation"), (0, TIP, "translation")]
    animation = {
        "samplers": [{"input": 12, "output": 13, "interpolation": interpolation}, {"input": 12, "output": 14}],
        "channels": [{"sampler": sampler, "target": {"node": node, "path": path}} for sampler, node, path in driven],
    }
    skins = [
        {"joints": [HIPS, SPINE, HEAD], "inverseBindMatrices": 5},
        {"joints": [HEAD, SPINE, HIPS], "inverseBindMatrices": 7},
    ]
    members |= requiring("KHR_mesh_quantization") if quantized else {}
    scenes = [{"nodes": [ARMATURE, BODY, COAT]}]
    return build(arrays, nodes=nodes, meshes=meshes, skins=skins, animations=[animation], scenes=scenes, **members)


def mapped(server, file, matrix, offset=OFFSET):
    marks = np.vstack([np.eye(3), np.zeros(3)])
    fields = {"landmarks": marks, "targets": marks @ matrix.T + offset, "kernel": "linear"}
    return Rig(deform(server, file, fields).ok().body)


def baked(server, file, deltas):
    """The file with its vertices moved by just these deltas."""
    rest = deform(server, file, {"landmarks": [0], "displacements": [[0, 0, 0]]}, format="json").json()
    source = {"vertices": np.array(rest["vertices"]) + deltas, "faces": rest["faces"]}
    parts = {"mesh": file, "source": source, "request": {"sources": [{"mesh": "@source"}]}}
    return Rig(server.multipart("/v1/blend", parts).ok().body)


@pytest.mark.parametrize("matrix", [np.eye(3), SIMILAR, SHEAR, np.diag([-1.0, 1, 1])])
@pytest.mark.parametrize("options", [{}, {"posed": True}, {"quantized": True}, {"posed": True, "quantized": True}])
def test_joints_and_skin_follow_an_affine_map_exactly(server, options, matrix):
    file = figure(**options)
    before, after = Rig(file), mapped(server, file, matrix)
    assert_close(after.points(), before.points() @ matrix.T + OFFSET, 1e-5)
    assert_close(after.worlds()[BONES, :3, 3], before.worlds()[BONES, :3, 3] @ matrix.T + OFFSET, 1e-5)
    assert after.json["nodes"][ARMATURE] == before.json["nodes"][ARMATURE]


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
@pytest.mark.parametrize("posed", [False, True])
def test_a_turned_and_grown_character_plays_its_animation_turned_and_grown(server, posed, interpolation):
    file = figure(posed, interpolation=interpolation)
    before, after = Rig(file), mapped(server, file, SIMILAR)
    for key in 0, 1:
        assert_close(after.points(key, target=0), before.points(key, target=0) @ SIMILAR.T + OFFSET, 2e-5)
        assert_close(after.worlds(key)[TIP, :3, 3], before.worlds(key)[TIP, :3, 3] @ SIMILAR.T + OFFSET, 2e-5)


def test_a_spline_keeps_its_slopes_when_its_joint_shifts(server):
    file = figure(interpolation="CUBICSPLINE")
    before, after = Rig(file), mapped(server, file, np.eye(3), [0, 0.5, 0])
    animation = after.json["animations"][0]
    hips, tip = (after.values(animation["samplers"][animation["channels"][c]["sampler"]]["output"]) for c in (0, 3))
    assert_close(hips - before.values(13), np.outer([0, 1, 0, 0, 1, 0], [0, 50, 0]), 1e-4)
    assert_close(tip, before.values(13), 0)


@pytest.mark.parametrize("options", [{}, {"posed": True, "quantized": True}])
def test_the_skin_rests_where_a_free_warp_put_it(server, options):
    file = figure(**options)
    points = Rig(file).points()
    deltas = 0.1 * np.sin(3 * points[:, [1, 2, 0]])
    after = baked(server, file, deltas)
    assert_close(after.points(), points + deltas, 1e-5)
    assert np.linalg.norm(after.worlds()[BONES] - Rig(file).worlds()[BONES], axis=(1, 2)).min() > 0.01


def test_a_mesh_that_its_joint_takes_to_the_right_place_is_not_rewritten(server):
    file = figure()
    assert np.array_equal(mapped(server, file, np.eye(3)).attribute("POSITION"), Rig(file).attribute("POSITION"))


@pytest.mark.parametrize("posed", [False, True])
def test_another_scene_that_shares_a_mesh_and_a_skin_looks_as_it_did(server, posed):
    glb = Rig(figure(posed))
    glb.json["nodes"].append({"mesh": 1, "skin": 0})
    glb.json["scenes"].append({"nodes": [ARMATURE, 8]})
    after = mapped(server, pack(glb.json, glb.data), SIMILAR)
    assert after.json["nodes"][8] == glb.json["nodes"][8]
    assert_close(after.points(nodes=[8]), glb.points(nodes=[8]), 1e-5)
    assert_close(after.points(nodes=[BODY]), glb.points(nodes=[BODY]) @ SIMILAR.T + OFFSET, 1e-5)


def test_vrm_offsets_follow(server):
    offset, reversed_z = [1, 6, 8], {"x": 1, "y": 6, "z": -8}
    extensions = {
        "VRM": {
            "firstPerson": {"firstPersonBone": HEAD, "firstPersonBoneOffset": reversed_z},
            "secondaryAnimation": {
                "colliderGroups": [{"node": HEAD, "colliders": [{"offset": reversed_z, "radius": 2}]}]
            },
        },
        "VRMC_vrm": {"humanoid": {"humanBones": {"head": {"node": HEAD}}}, "lookAt": {"offsetFromHeadBone": offset}},
        "VRMC_springBone": {
            "colliders": [{"node": HEAD, "shape": {"capsule": {"offset": [0, 0, 0], "tail": offset, "radius": 2}}}],
            "springs": [{"joints": [{"node": TIP, "hitRadius": 2}]}],
        },
    }
    file = figure(extensions=extensions, extensionsUsed=list(extensions))
    after = mapped(server, file, SHEAR)
    old, new, springs = (after.json["extensions"][name] for name in extensions)
    collider = old["secondaryAnimation"]["colliderGroups"][0]["colliders"][0]
    capsule = springs["colliders"][0]["shape"]["capsule"]
    found = [[at["x"], at["y"], -at["z"]] for at in (old["firstPerson"]["firstPersonBoneOffset"], collider["offset"])]
    found += [new["lookAt"]["offsetFromHeadBone"], capsule["tail"]]
    expected = carry(Rig(file).worlds()[HEAD], offset) @ SHEAR.T + OFFSET
    assert_close(carry(after.worlds()[HEAD], np.array(found)), np.tile(expected, (4, 1)), 1e-5)
    radii = [collider["radius"], capsule["radius"], springs["springs"][0]["joints"][0]["hitRadius"]]
    assert_close(radii, np.full(3, 2 * np.cbrt(np.linalg.det(SHEAR))), 1e-5)


def joint_shifts(server, deltas):
    one = character()
    before, after = Rig(one.glb), baked(server, one.glb, deltas)
    assert_close(after.points(), one.points + deltas, 1e-5)
    return {name: after.joints()[name] - place for name, place in before.joints().items()}


def test_an_eye_joint_stays_at_the_centre_of_its_eyeball(server):
    one, deltas = character(), np.zeros_like(character().points)
    eye, centre = one.parts["eye_left"], Rig(one.glb).joints()["eye_left"]
    deltas[eye] = (one.points[eye] - centre) @ (SIMILAR - np.eye(3)).T + [0.004, 0.002, 0]
    shifts = joint_shifts(server, deltas)
    assert_close(shifts.pop("eye_left"), [0.004, 0.002, 0], 1e-6)
    assert not np.any(list(shifts.values()))


def test_a_longer_nose_moves_no_joint(server):
    one = character()
    distances = np.linalg.norm(one.points - one.points[one.landmarks["nose_tip"]], axis=1, keepdims=True)
    shifts = joint_shifts(server, np.exp(-((distances / 0.015) ** 2)) * [0, 0, 0.02])
    assert np.abs(list(shifts.values())).max() < 1e-4


def test_a_baked_expression_leaves_the_hinge_and_the_head_in_place(server):
    for name, deltas in character().shapes.items():
        shifts = joint_shifts(server, deltas)
        assert np.linalg.norm(shifts["jaw"]) < 1e-3, name
        assert np.linalg.norm([shifts["head"], shifts["neck"]]) < 1e-4, name


def test_a_larger_head_takes_its_joints_along_and_leaves_the_body(server):
    one = character()
    joints = Rig(one.glb).joints()
    neck, head = joints["neck"], joints["head"]
    share = np.clip((one.points[:, 1:2] - neck[1]) / (head[1] - neck[1]) * 2, 0, 1)
    shifts = joint_shifts(server, 0.3 * share * (one.points - neck))
    for name in "jaw", "eye_left", "eye_right":
        assert_close(shifts[name], 0.3 * (joints[name] - neck), 1e-3)
    assert not shifts["hips"].any()


def test_odd_numbers_in_a_rig_never_fail_the_server(server):
    glb, rng = Rig(figure(posed=True, interpolation="CUBICSPLINE")), np.random.default_rng(2)
    text = json.dumps({key: glb.json[key] for key in ("nodes", "skins", "animations", "scenes")})
    for number in re.finditer(r"-?\d[\d.e-]*", text):
        odd = text[: number.start()] + rng.choice(["0", "1", "7", "1e29", "1e-200", "null"]) + text[number.end() :]
        assert deform(server, pack(glb.json | json.loads(odd), glb.data), linear(SIMILAR)).status < 500
