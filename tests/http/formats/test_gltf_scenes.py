"""Morph targets' names and deltas, other scenes, instancing and seams in glTF."""

import numpy as np
import pytest
from gltf_files import Glb, build
from meshes import assert_close, shift
from scipy.spatial.transform import Rotation
from skinning import Rig
from test_gltf import ARRAYS, CHANNEL, FLAT, POKE, PRIMITIVE, TRIANGLES, UP, deform
from test_gltf_assets import TURN, deltas_of, linear, one_mesh, read, unit

INSTANCING = "EXT_mesh_gpu_instancing"
MESH = {"primitives": [PRIMITIVE], "weights": [0], "extras": {"targetNames": ["lift"]}}


def targets_of(glb, name, mesh=0):
    return [glb.accessor(target[name]) for target in glb.json["meshes"][mesh]["primitives"][0]["targets"]]


def test_names_on_accessors_are_kept(server):
    file = one_mesh(ARRAYS[:4], PRIMITIVE, accessor_members={3: {"name": "jawOpen"}})
    assert list(deltas_of(read(server, file))) == ["jawOpen"]
    glb = Glb(deform(server, file, POKE, as_shape="new").ok().body)
    assert glb.json["meshes"][0]["extras"]["targetNames"] == ["jawOpen", "new"]


def test_names_may_be_on_any_primitive(server):
    primitives = [PRIMITIVE, PRIMITIVE | {"extras": {"targetNames": ["smile"]}}]
    file = build(ARRAYS[:4], nodes=[{"mesh": 0}], meshes=[{"primitives": primitives}])
    assert list(deltas_of(read(server, file))) == ["smile"]


def test_targets_with_one_name_or_none_each_keep_their_own_deltas(server):
    deltas = np.random.default_rng(1).normal(size=(5, 81, 3))
    primitive = PRIMITIVE | {"targets": [{"POSITION": 3 + t} for t in range(5)]}
    mesh = {"primitives": [primitive], "extras": {"targetNames": ["a", "a", "a_1", "", "target_3"]}}
    file = build([*ARRAYS[:3], *deltas], nodes=[{"mesh": 0}], meshes=[mesh])
    glb = Glb(deform(server, file, linear(TURN)).ok().body)
    assert_close(targets_of(glb, "POSITION"), deltas @ TURN.T, 1e-5)
    assert glb.json["meshes"][0]["extras"] == mesh["extras"]


def test_a_target_keeps_its_normals_and_tangents_true_to_its_surface(server):
    """The target tilts a plane, so its normal and tangent are known before and after."""
    tilt, along = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.2, 1]]), np.tile([1.0, 0, 0], (81, 1))

    def frame(matrix):
        return unit(UP @ np.linalg.inv(matrix)), unit(along @ matrix.T)

    primitive = {
        "attributes": {"POSITION": 0, "NORMAL": 1, "TANGENT": 3},
        "indices": 2,
        "targets": [{"POSITION": 4, "NORMAL": 5, "TANGENT": 6}],
    }
    arrays = [*ARRAYS[:3], np.c_[along, np.ones(81)], FLAT @ tilt.T - FLAT, frame(tilt)[0] - UP, frame(tilt)[1] - along]
    glb = Glb(deform(server, one_mesh(arrays, primitive), linear(TURN @ np.diag([2, 0.7, 1]))).ok().body)
    shaped = glb.attribute("POSITION") + targets_of(glb, "POSITION")[0]
    normals = glb.attribute("NORMAL") + targets_of(glb, "NORMAL")[0]
    tangents = glb.attribute("TANGENT")[:, :3] + targets_of(glb, "TANGENT")[0]
    a, b, c = shaped[TRIANGLES.reshape(-1, 3).T]
    assert_close(normals[TRIANGLES[::3]], unit(np.cross(b - a, c - a)), 1e-4)
    assert_close(np.sum(normals * tangents, axis=1), np.zeros(81), 1e-4)


def test_a_target_that_does_not_change_keeps_its_accessor(server):
    lift = np.int8(np.arange(81)[:, None] == 0) * np.int8([0, 0, 9])
    file = one_mesh([*ARRAYS[:3], lift], PRIMITIVE, extensionsUsed=["KHR_mesh_quantization"])
    [kept] = targets_of(Glb(deform(server, file, POKE).ok().body), "POSITION")
    assert kept.dtype == np.int8 and np.array_equal(kept, lift)


@pytest.mark.parametrize("query", [{}, {"as_shape": "poke"}])
def test_other_scenes_are_left_out_and_come_back_untouched(server, query):
    nodes = [{"mesh": 0, "translation": [0, 0, 0.01]}, {"children": [0]}, {"mesh": 0}]
    file = build(ARRAYS[:4], nodes=nodes, meshes=[MESH], scenes=[{"nodes": [1]}, {"nodes": [2]}], scene=1)
    assert_close(read(server, file)["vertices"], FLAT)
    glb = Glb(deform(server, file, POKE, **query).ok().body)
    assert glb.json["nodes"] == [*nodes[:2], {"mesh": 1}] and glb.json["meshes"][0] == MESH
    assert np.array_equal(glb.attribute("POSITION"), Glb(file).attribute("POSITION"))


def instanced(**members):
    places, turns = np.array([[0, 0, 0], [5, 0, 0.0]]), Rotation.from_matrix([np.eye(3), TURN]).as_quat()
    attributes = {"TRANSLATION": 6, "ROTATION": 7, "SCALE": 8}
    file = build(
        [*ARRAYS, places, turns, np.array([[1, 1, 1], [2, 3, 1.0]])],
        nodes=[{"mesh": 0, "translation": [0, 0, 1], "extensions": {INSTANCING: {"attributes": attributes}}}],
        meshes=[MESH],
        animations=[{"samplers": [{"input": 4, "output": 5}], "channels": [CHANNEL]}],
        extensionsUsed=[INSTANCING],
        **members,
    )
    return file, np.vstack([FLAT, FLAT * [2, 3, 1] @ TURN.T + places[1]]) + [0, 0, 1]


def test_gpu_instances_are_all_seen_and_stay_while_they_are_still(server):
    file, world = instanced()
    assert_close(read(server, file)["vertices"], world, 1e-5)
    assert Glb(deform(server, file, shift((0, 0, 0))).ok().body).json["nodes"] == Glb(file).json["nodes"]


def test_gpu_instancing_may_be_required(server):
    file, world = instanced(extensionsRequired=[INSTANCING])
    assert_close(read(server, file)["vertices"], world, 1e-5)
    assert Glb(deform(server, file, shift((0, 0, 0))).ok().body).json["extensionsRequired"] == [INSTANCING]
    assert "extensionsRequired" not in Glb(deform(server, file, linear(TURN)).ok().body).json


def test_an_attribute_of_minus_one_is_absent(server):
    attributes, target = PRIMITIVE["attributes"], PRIMITIVE["targets"][0]
    primitive = PRIMITIVE | {"attributes": attributes | {"TANGENT": -1}, "targets": [target | {"TANGENT": -1}]}
    glb = Glb(deform(server, one_mesh(ARRAYS[:4], primitive), shift((1, 2, 3))).ok().body)
    [written] = glb.json["meshes"][0]["primitives"]
    assert set(written["attributes"]) == set(attributes) and set(written["targets"][0]) == set(target)
    assert_close(glb.attribute("POSITION"), FLAT + [1, 2, 3])


def test_gpu_instances_that_change_become_nodes(server):
    file, world = instanced()
    rig = Rig(deform(server, file, linear(TURN)).ok().body)
    assert_close(rig.points(), world @ TURN.T, 1e-5)
    assert "extensionsUsed" not in rig.json

    rig = Rig(deform(server, file, POKE, as_shape="poke").ok().body)
    animation = rig.json["animations"][0]
    curves = {
        channel["target"]["node"]: rig.accessor(animation["samplers"][channel["sampler"]]["output"]).ravel().tolist()
        for channel in animation["channels"]
    }
    assert curves == {1: [0.25, 0, 1, 0], 2: [0.25, 1]}


@pytest.mark.parametrize("owner", ["nodes", "meshes"])
def test_a_pointer_to_weights_is_widened(server, owner):
    target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": f"/{owner}/0/weights"}}}
    file = build(
        ARRAYS,
        nodes=[{"mesh": 0}],
        meshes=[MESH],
        animations=[{"samplers": [{"input": 4, "output": 5}], "channels": [{"sampler": 0, "target": target}]}],
        extensionsUsed=["KHR_animation_pointer"],
    )
    glb = Glb(deform(server, file, POKE, as_shape="poke").ok().body)
    assert_close(glb.accessor(glb.json["animations"][0]["samplers"][0]["output"]).ravel(), [0.25, 0, 1, 0])


@pytest.mark.parametrize("query", [{}, {"as_shape": "poke"}])
@pytest.mark.parametrize("quantized", [False, True])
def test_a_seam_that_is_shared_to_within_rounding_stays_smooth(server, quantized, query):
    points, half = FLAT + [0, 0, 1.7], TRIANGLES.reshape(-1, 3)[(TRIANGLES.reshape(-1, 3) < 45).all(axis=1)].ravel()
    other, node = np.nextafter(np.float32(points[36:]), np.float32(9)), {}
    if quantized:
        other, node = np.int16(np.round(points[36:] / 1.3e-4)), {"scale": [1.3e-4] * 3}
    file = build(
        [points[:45], other, UP[:45], half],
        nodes=[{"mesh": 0}, {"mesh": 1, **node}],
        meshes=[{"primitives": [{"attributes": {"POSITION": at, "NORMAL": 2}, "indices": 3}]} for at in (0, 1)],
        extensionsUsed=["KHR_mesh_quantization"],
        extensionsRequired=["KHR_mesh_quantization"],
    )
    glb = Glb(deform(server, file, POKE | {"landmarks": [31], "c": 0.8}, **query).ok().body)
    sides = [UP[:45] + targets_of(glb, "NORMAL", m)[0] if query else glb.attribute("NORMAL", m) for m in (0, 1)]
    assert np.abs(sides[0][36:] - UP[:9]).max() > 0.05
    assert_close(sides[0][36:], sides[1][:9], 1e-5)
