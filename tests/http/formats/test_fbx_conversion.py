"""Between FBX and the other formats."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from character import character
from fbx_files import END_MARK, TICKS, Fbx, Scene, array, binary, child, get, layer, record, text
from fbx_puppet import HAT, PIXEL, QUADS, SMILE, TUBE, puppet
from mesh_formats import send
from meshes import assert_close, obj_text, shift
from scipy.spatial import cKDTree
from skinning import Rig
from test_fbx import STILL, poke
from test_gltf import deform
from test_gltf_assets import TURN, deltas_of, linear, read

Z_UP = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "UnitScaleFactor": 2.54}
OBJ = (
    "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 0 0 5\nv 1 0 5\nv 0 1 5\nvt 0 0\nvt 1 0.5\n"
    "o face\nf 2 5 3\nusemtl skin\nf 1/1 2/2 3/2 4/1\no eye\nusemtl wet\nf 6/2 7/2 8/1\n"
)
MTL = "newmtl skin\nmap_Kd maps/skin.png\nmap_Ke unsent.tga\nnewmtl wet\nKd 0.1 0.2 0.3\nd 0.5\n"


def assert_same_places(found, wanted, tolerance=1e-5):
    assert max(cKDTree(a).query(b)[0].max() for a, b in [(found, wanted), (wanted, found)]) <= tolerance


def converted(server, file, **fields):
    reply = server.multipart("/v1/deform", {"mesh": file, "request": STILL, "format": "fbx", **fields}).ok()
    assert reply.body.endswith(END_MARK) and len(reply.body) % 16 == 0
    fbx = Fbx(reply.body)
    fbx.check_counts()
    return fbx


@pytest.mark.parametrize("spell", [binary, text])
def test_a_glb_has_the_skin_materials_and_shapes_in_metres_with_y_up(server, spell):
    file = spell(puppet(30, **Z_UP).records())
    fbx, rig = Fbx(file), Rig(send(server, file, format="glb").ok().body)
    upright = 0.0254 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    assert_same_places(rig.points(), fbx.points() @ upright.T)
    assert_same_places(rig.points(target=0), fbx.points(shape="smile") @ upright.T)
    assert_close(list(rig.joints().values()), [upright @ [0, 1, 0], upright @ [0, 3, 0]])

    # The head carries the top ring and the hat, and half of the middle ring.
    rest = rig.points()
    rig.json["nodes"][2]["translation"][0] += 1
    shares = np.linalg.norm(rig.points() - rest, axis=1)
    assert_close(
        shares, np.repeat([0, 0.5, 1, 1], [4, 4, 4, 3])[cKDTree(fbx.points() @ upright.T).query(rest)[1]], 1e-5
    )

    materials = {each.get("name"): each["pbrMetallicRoughness"] for each in rig.json["materials"]}
    assert materials["cloth"]["baseColorFactor"] == [0.5, 0.25, 1, 1] and "baseColorTexture" in materials["skin"]
    assert PIXEL in rig.data


def test_left_handed_axes_keep_faces_outward(server):
    scene = Scene(CoordAxisSign=-1, UnitScaleFactor=100.0)
    scene.geometry(scene.model("hat"), HAT, [[0, 1, 2]], layer("Normal", "AllSame", Normals=np.array([0, 1.0, 0])))
    mesh = read(server, send(server, binary(scene.records()), format="glb").ok().body)
    assert mesh["faces"] == [[0, 2, 1]]
    assert_close(mesh["vertices"], HAT * [-1, 1, 1])


def test_a_vertex_with_many_joints_or_none(server):
    scene = Scene()
    skin = scene.add("Deformer", "Deformer::", "Skin", parent=scene.geometry(scene.model("hat"), HAT, [[0, 1, 2]]))
    joints = [scene.model(f"j{j}", subtype="LimbNode") for j in range(6)]
    for weight, joint in enumerate([*joints, joints[0]], 1):
        arrays = record("Indexes", np.array([0])), record("Weights", np.array([float(weight)]))
        scene.link(joint, scene.add("Deformer", "SubDeformer::", "Cluster", *arrays, parent=skin))
    rig = Rig(send(server, binary(scene.records()), format="glb").ok().body)
    assert np.c_[rig.attribute("JOINTS_0"), rig.attribute("JOINTS_1")].tolist()[:2] == [
        [0, 5, 4, 3, 2, 1, 0, 0],
        [6] + [0] * 7,
    ]
    assert_close(rig.attribute("WEIGHTS_0")[0], np.array([8, 6, 5, 4]) / 28)


def test_a_texture_that_is_not_embedded_may_come_as_a_part(server):
    scene = puppet()
    next(each for each in scene.objects if each[0] == "Video")[2].pop()
    parts = {"mesh": binary(scene.records()), "request": STILL, "format": "glb"}
    assert "maps/skin.png" in str(server.multipart("/v1/deform", parts).ok().headers)
    assert PIXEL in server.multipart("/v1/deform", parts | {"skin.png": PIXEL}).ok().body
    folder = {"a": ("skin.png", PIXEL), "b": ("gloss.TGA", b"unused")}
    assert PIXEL in server.multipart("/v1/deform", parts | folder).ok().body
    server.multipart("/v1/deform", parts | {"b": ("gloss.csv", b"1,2,3")}).problem(400, '"b"')


def test_the_command_finds_such_a_texture_beside_the_file(run_facewarp, tmp_path):
    scene = puppet()
    next(each for each in scene.objects if each[0] == "Video")[2].pop()
    (tmp_path / "puppet.fbx").write_bytes(binary(scene.records()))
    (tmp_path / "skin.png").write_bytes(PIXEL)
    assert PIXEL in run_facewarp("convert", tmp_path / "puppet.fbx", "--format", "glb", text=False).stdout


def test_an_obj_keeps_its_objects_polygons_uvs_and_materials(server):
    fbx = converted(server, OBJ, **{"a.mtl": MTL, "skin.png": PIXEL, "units": "mm"})
    assert get(child(fbx.root, "GlobalSettings"), "UnitScaleFactor") == pytest.approx(0.1)
    assert fbx.points()[[4, 5]].tolist() == [[2, 0, 0], [0, 0, 5]]
    [face], [eye] = (fbx.below(fbx.named(f"Model::{name}"), "Geometry") for name in ("face", "eye"))
    assert array(face, "PolygonVertexIndex").tolist() == [1, 4, ~2, 0, 1, 2, ~3]
    uvs = child(eye, "LayerElementUV")
    assert array(uvs, "UV", 2)[array(uvs, "UVIndex")].tolist() == [[1, 0.5], [1, 0.5], [0, 0]]
    assert_close(array(child(eye, "LayerElementNormal"), "Normals", 3), [[0, 0, 1]] * 3)

    slots = [each[1][1] for each in fbx.below(fbx.named("Model::face"), "Material")]
    assert [slots[i] for i in array(child(face, "LayerElementMaterial"), "Materials")] == [
        "Material::default",
        "Material::skin",
    ]
    wet, skin = fbx.named("Material::wet"), fbx.named("Material::skin")
    assert get(wet, "DiffuseColor").tolist() == [0.1, 0.2, 0.3] and get(wet, "Opacity") == 0.5
    assert child(fbx.below(fbx.below(skin, "Texture", "DiffuseColor")[0], "Video")[0], "Content")[1] == [PIXEL]
    assert child(fbx.below(skin, "Texture", "EmissiveColor")[0], "RelativeFilename")[1] == ["unsent.tga"]


def test_groups_that_share_vertices_stay_one_model(server):
    file = obj_text(TUBE) + b"g a\nf 1 2 6\ng b\nf 1 6 5\n"
    assert_close(converted(server, file).points(), TUBE)
    assert "one model" in str(send(server, file, format="fbx").headers)


def test_shapes_come_along_and_are_added(server):
    mesh = {"vertices": TUBE, "faces": QUADS, "shapes": [{"name": "smile", "deltas": SMILE}]}
    fbx = converted(server, mesh, request=poke(0), as_shape="poke")
    assert list(fbx.channels(fbx.all("Geometry")[0])) == ["smile", "poke"]
    assert_close(fbx.points(shape="smile"), TUBE + SMILE)
    assert_close(fbx.points(shape="poke")[:2] - TUBE[:2], [[0, 0.5, 0], [0, 0, 0]])


@pytest.mark.parametrize("source", ["obj", "fbx"])
def test_a_take_of_markers_plays_on_its_clock(server, source):
    file = obj_text(TUBE, QUADS) if source == "obj" else binary(puppet().records())
    frames = TUBE[[0, 2, 9, 11]] * np.array([[[1, 1, 1]], [[1, 1.5, 1]], [[2, 1, 1]]])
    request = {"landmarks": [0, 2, 9, 11], "frames": frames, "kernel": "linear", "fps": 25, "format": "fbx"}
    fbx = Fbx(server.multipart("/v1/animate", {"mesh": file, "request": request}).ok().body)
    fbx.check_counts()
    [take] = fbx.below(fbx.all("AnimationStack")[-1], "AnimationLayer")
    cache = server.multipart("/v1/animate", {"mesh": file, "request": request | {"format": "f32"}}).vertices()

    played = np.tile(fbx.points(), (3, 1, 1))
    for name, channel in fbx.channels(fbx.all("Geometry")[0]).items():
        for node in fbx.below(take, "AnimationCurveNode"):
            if any(node is each for each in fbx.below(channel, "AnimationCurveNode", "DeformPercent")):
                [curve] = fbx.below(node, "AnimationCurve", "d|DeformPercent")
                weights = np.interp(np.arange(3) / 25 * TICKS, array(curve, "KeyTime"), array(curve, "KeyValueFloat"))
                played += weights[:, None, None] / 100 * (fbx.points(shape=name) - fbx.points())
    assert_close(played.reshape(-1, 3), cache, 1e-3)


def test_a_glb_keeps_its_skeleton_as_it_turns(server):
    file = character().glb
    fbx, rig = converted(server, file, request=linear(TURN)), Rig(file)
    assert_close(fbx.points(), rig.points() @ TURN.T, 1e-5)
    limbs = {each[1][1]: each for each in fbx.all("LimbNode")}
    for name, place in rig.joints().items():
        assert_close(fbx.world(limbs[f"Model::{name}"])[:3, 3], TURN @ place, 1e-5)
    assert len(fbx.all("Material")) == len(rig.json["materials"])


def import_in_blender(tmp_path, file):
    (tmp_path / "in.fbx").write_bytes(file)
    command = [
        "blender",
        "-b",
        "--factory-startup",
        "--python-exit-code",
        "1",
        "-P",
        Path(__file__).with_name("blender_import.py"),
    ]
    subprocess.run(
        [*command, "--", tmp_path / "in.fbx", tmp_path / "out.json"], check=True, capture_output=True, timeout=120
    )
    return json.loads((tmp_path / "out.json").read_text())


needs_blender = pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not installed")


@needs_blender
def test_blender_imports_the_character(server, tmp_path):
    """It is made from a GLB, grown as an FBX, and given a shape."""
    one = character(with_shapes=True)
    rig = Rig(one.glb)
    file = deform(server, send(server, one.glb, format="fbx").ok().body, linear(2 * np.eye(3))).ok().body
    found = import_in_blender(tmp_path, deform(server, file, shift((0, 0.25, 0)), as_shape="lift").ok().body)

    def y_up(points):
        return np.array(points)[..., [0, 2, 1]] * [1, 1, -1]

    assert_same_places(y_up(found["points"]), 2 * rig.points(), 1e-4)
    assert_close(y_up([found["bones"][name] for name in rig.joints()]), 2 * np.array(list(rig.joints().values())), 1e-4)
    assert_close(found["weight_sums"], np.ones(len(found["points"])), 1e-4)
    assert set(found["materials"]) == {each["name"] for each in rig.json["materials"]}
    shapes = deltas_of(read(server, one.glb))
    assert set(found["reaches"]) == {*shapes, "lift"} and found["reaches"]["lift"] == pytest.approx(0.25, 1e-4)
    for name, deltas in shapes.items():
        assert found["reaches"][name] == pytest.approx(2 * np.linalg.norm(deltas, axis=1).max(), 0.05)


@needs_blender
def test_blender_plays_a_take_on_the_rigged_character(server, tmp_path):
    one = character()
    rig = Rig(one.glb)
    rigged = server.multipart("/v1/rig", {"mesh": send(server, one.glb, format="fbx").ok().body}).ok().body
    take = {"frames": ("take.csv", "time,jawOpen\n0,0\n0.5,1\n2,0.25\n"), "fps": 24, "format": "fbx"}
    found = import_in_blender(tmp_path, server.multipart("/v1/animate", {"mesh": rigged, **take}).ok().body)

    assert set(found["bones"]) >= set(rig.joints())
    assert set(found["materials"]) >= {each["name"] for each in rig.json["materials"]}
    assert_close(found["weight_sums"], np.ones(len(found["points"])), 1e-4)
    assert len(found["reaches"]) == 67 and 0.02 < found["reaches"]["jawOpen"] < 0.06
    assert_close(np.interp([0, 0.5, 1.25, 2], *found["keys"]['key_blocks["jawOpen"].value']), [0, 1, 0.625, 0.25], 1e-4)


def test_shapes_that_are_not_read_are_named_as_lost(server, shared_data):
    file = (shared_data / "formats/ufbx/maya_blend_shape_cube_7100_binary.fbx").read_bytes()
    assert "FBX 2011" in send(server, file, format="glb").ok().headers["Facewarp-Report"]
