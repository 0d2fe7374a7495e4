"""VRM 0.x and 1.0: the format, and an expression for each new shape."""

import numpy as np
import pytest
from gltf_files import Glb, build
from gltf_validator import assert_valid
from mesh_formats import warnings_of
from meshes import FACES, TRIANGLE, VERTICES, shift
from transfer_heads import TARGET

TRIANGLES = np.array([[a, b, c, a, c, d] for a, b, c, d in FACES]).ravel()
FACE = {"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "targets": [{"POSITION": 2}]}]}
PLAIN = {"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}
POKE = {"landmarks": [40], "displacements": [[0, 0, 0.2]], "kernel": "wendland", "c": 0.6}


def avatar(version, expressions=None):
    """A face with the target "old" at node 1, teeth just behind it at node 2, and shoes that share the teeth's mesh."""
    name, key = [("VRM", "blendShapeMaster"), ("VRMC_vrm", "expressions")][version]
    content = {key: expressions if version else {"blendShapeGroups": expressions}} if expressions else {}
    nodes = [{}, {"mesh": 0}, {"mesh": 1, "translation": [0, 0, -0.1]}, {"mesh": 1, "translation": [0, -9, 0]}]
    return build(
        [VERTICES, TRIANGLES, 0.1 * VERTICES],
        nodes=nodes,
        meshes=[FACE | {"extras": {"targetNames": ["old"]}}, PLAIN],
        extensionsUsed=[name],
        extensions={name: content},
    )


def deform(server, file, fields=POKE, **query):
    return server.multipart("/v1/deform", {"mesh": file, "request": fields}, query=query)


def groups_of(reply):
    return Glb(reply.ok().body).json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"]


def expressions_of(reply):
    return Glb(reply.ok().body).json["extensions"]["VRMC_vrm"]["expressions"]


def binds(key, *rows):
    return [{key: owner, "index": index, "weight": weight} for owner, index, weight in rows]


@pytest.mark.parametrize("query", [{}, {"format": "vrm"}, {"format": "glb"}])
def test_a_new_shape_is_bound_wherever_it_moves(server, query):
    [group] = groups_of(deform(server, avatar(0), as_shape="jawOpen", **query))
    assert (group["name"], group["presetName"]) == ("jawOpen", "unknown")
    assert group["binds"] == binds("mesh", (0, 1, 100), (1, 0, 100))
    expected = {"custom": {"jawOpen": {"morphTargetBinds": binds("node", (1, 1, 1), (2, 0, 1))}}}
    assert expressions_of(deform(server, avatar(1), as_shape="jawOpen", **query)) == expected


def test_the_copy_of_a_shared_mesh_is_bound(server):
    reply = deform(server, avatar(0), POKE | {"landmarks": [2 * 81 + 40]}, as_shape="toe")
    assert Glb(reply.body).json["nodes"][3]["mesh"] == 2
    assert groups_of(reply)[0]["binds"] == binds("mesh", (2, 0, 100))


def test_a_presets_name_makes_that_preset(server):
    assert groups_of(deform(server, avatar(0), as_shape="Blink_L"))[0]["presetName"] == "blink_l"
    made = expressions_of(deform(server, avatar(1), as_shape="BLINKLEFT"))
    assert list(made) == ["preset"] and list(made["preset"]) == ["blinkLeft"]


def test_an_empty_expression_is_filled(server):
    group = {"name": "Warai", "presetName": "joy", "binds": [], "isBinary": True}
    for name in "Joy", "warai":
        filled = group | {"binds": binds("mesh", (0, 1, 100), (1, 0, 100))}
        assert groups_of(deform(server, avatar(0, [group]), as_shape=name)) == [filled]
    for kind, name in ("preset", "blink"), ("custom", "JawOpen"):
        reply = deform(server, avatar(1, {kind: {name: {"isBinary": True}}}), as_shape=name.upper())
        filled = {"isBinary": True, "morphTargetBinds": binds("node", (1, 1, 1), (2, 0, 1))}
        assert expressions_of(reply) == {kind: {name: filled}}


@pytest.mark.parametrize(
    "own", [{"morphTargetBinds": binds("node", (1, 0, 1))}, {"textureTransformBinds": [{"material": 0}]}]
)
def test_an_expression_that_does_something_else_is_kept(server, own):
    reply = deform(server, avatar(1, {"preset": {"blink": own}}), as_shape="Blink")
    assert expressions_of(reply) == {"preset": {"blink": own}}
    assert "Blink" in warnings_of(reply, "expression_kept")


def test_a_replaced_shape_keeps_its_expression_and_gains_meshes(server):
    reply = deform(server, avatar(0, [{"name": "Old", "binds": binds("mesh", (0, 0, 70))}]), as_shape="old")
    expected = [{"name": "Old", "binds": binds("mesh", (0, 0, 70), (1, 0, 70))}]
    assert groups_of(reply) == expected and not warnings_of(reply, "expression_kept")
    assert groups_of(deform(server, reply.body, as_shape="old")) == expected


def test_a_take_gets_no_expressions(server):
    fields = {"landmarks": [40], "frames": [[[0, 0, 0.8]], [[0, 0, 1]]], "kernel": "wendland", "c": 0.6}
    reply = server.multipart("/v1/animate", {"mesh": avatar(1), "request": fields}, query={"format": "vrm"})
    document = Glb(reply.ok().body).json
    assert document["animations"][0]["name"] == "take1" and document["extensions"] == {"VRMC_vrm": {}}


@pytest.mark.parametrize("file", [TRIANGLE, build([VERTICES, TRIANGLES], nodes=[{"mesh": 0}], meshes=[PLAIN])])
def test_only_a_vrm_can_be_written_as_one(server, file):
    deform(server, file, shift(), format="vrm").problem(400, "is a VRM", "glb")
    server.get(f"/v1/meshes/{server.upload(file)}?format=vrm").problem(400, "is a VRM")


def test_a_stored_vrm_comes_back_byte_for_byte(server):
    stored = server.request("POST", "/v1/meshes", avatar(0)).json()
    assert stored["format"] == "vrm"
    for query in {}, {"format": "vrm"}, {"format": "glb"}:
        assert server.get(f"/v1/meshes/{stored['id']}", query=query).ok().body == avatar(0)


def test_the_command_gives_a_real_avatar_an_expression(run_facewarp, shared_data, tmp_path):
    source, out = shared_data / "godette" / "godette.vrm", tmp_path / "out.VRM"
    motion = "--landmarks", "[0]", "--displacements", "[[0, 0, 0.002]]", "--kernel", "wendland", "--c", 0.01
    assert run_facewarp("deform", source, *motion, "--as_shape", "dimple", "-o", out).returncode == 0
    before, after = (Glb(path.read_bytes()).json for path in (source, out))
    added = after["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"].pop()
    assert after["extensions"] == before["extensions"] and added["binds"]
    for bind in added["binds"]:
        assert after["meshes"][bind["mesh"]]["extras"]["targetNames"][bind["index"]] == "dimple"
    assert_valid(out.read_bytes(), source.read_bytes())


def sample_avatar(version, content):
    name = ["VRM", "VRMC_vrm"][version]
    arrays = [TARGET.points / 100, TARGET.triangles.ravel(), TARGET.shapes["smile"] / 100]
    mesh = FACE | {"extras": {"targetNames": ["jawOpen"]}}
    return build(arrays, nodes=[{"mesh": 0}], meshes=[mesh], extensionsUsed=[name], extensions={name: content})


def driven_by(reply, version):
    """For each expression, the weight of each shape that it drives."""
    names = Glb(reply.ok().body).json["meshes"][0]["extras"]["targetNames"]
    if version:
        lists = {
            name: each["morphTargetBinds"] for kind in expressions_of(reply).values() for name, each in kind.items()
        }
    else:
        lists = {each["name"]: each["binds"] for each in groups_of(reply)}
    return {name: {names[bind["index"]]: bind["weight"] for bind in each} for name, each in lists.items()}


def test_a_rig_gives_each_shape_an_expression_and_fills_the_empty_presets(server):
    groups = [
        {"name": "Blink", "presetName": "blink", "binds": []},
        {"name": "Joy", "presetName": "joy", "binds": binds("mesh", (0, 0, 70))},
    ]
    file = sample_avatar(0, {"blendShapeMaster": {"blendShapeGroups": groups}})
    driven = driven_by(server.multipart("/v1/rig", {"mesh": file}), 0)
    assert driven["Blink"] == {"eyeBlinkLeft": 100, "eyeBlinkRight": 100}
    assert (driven["Joy"], driven["a"], driven["jawOpen"]) == ({"jawOpen": 70}, {"viseme_aa": 100}, {"jawOpen": 100})
    assert driven["angry"]["browDownLeft"] == 100 and "lookup" not in driven
    assert len(driven) == 67 + 3 + 5 + 4


def test_presets_are_mixed_from_the_shapes_that_there_are(server):
    file = sample_avatar(1, {"lookAt": {"type": "expression"}})
    reply = server.multipart("/v1/rig", {"mesh": file, "sets": "arkit"})
    driven = driven_by(reply, 1)
    assert driven["aa"]["jawOpen"] > 0.3 and driven["blinkLeft"] == {"eyeBlinkLeft": 1}
    assert driven["lookLeft"] == {"eyeLookOutLeft": 1, "eyeLookInRight": 1}
    assert len(expressions_of(reply)["preset"]) == 17
    assert driven_by(server.multipart("/v1/rig", {"mesh": reply.body, "sets": "arkit"}), 1) == driven
