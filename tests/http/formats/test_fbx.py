"""Reading FBX, and writing it back with only what was asked changed."""

import base64
import struct

import numpy as np
import pytest
from fbx_files import END_MARK, Fbx, Scene, array, binary, child, layer, matrix, parse_binary, record, text
from fbx_puppet import BLINK, HALF_SMILE, HAT, PIXEL, QUADS, SMILE, TUBE, puppet, twins
from mesh_formats import send
from meshes import assert_close, shift
from test_gltf import deform
from test_gltf_assets import TURN, deltas_of, linear, read, unit

STILL = shift((0, 0, 0))
SYNTAXES = pytest.mark.parametrize("spell", [binary, text])
PIVOTS = {
    "Lcl Translation": [1.0, 2, 3],
    "Lcl Rotation": [10.0, 20, 30],
    "Lcl Scaling": [2.0, 1, 0.5],
    "RotationOffset": [0.1, 0.2, 0.3],
    "RotationPivot": [1.0, -1, 2],
    "PreRotation": [40.0, 0, 15],
    "PostRotation": [5.0, 25, -35],
    "ScalingOffset": [0.3, 0, 0.1],
    "ScalingPivot": [-1.0, 0.5, 0],
    "GeometricTranslation": [0, 3.0, 0],
    "GeometricRotation": [0, 45.0, 10],
    "GeometricScaling": [1, 3.0, 2],
}


def poke(vertex, by=(0, 0.5, 0)):
    return {"landmarks": [vertex], "displacements": [by], "kernel": "wendland", "c": 0.5}


def moved(server, file, request, **query):
    fbx = Fbx(deform(server, file, request, **query).ok().body)
    fbx.check_counts()
    return fbx


def triangle(*layers, faces=([0, 1, 2],), points=HAT, **members):
    scene = Scene()
    scene.geometry(scene.model("hat", members), points, faces, *layers)
    return scene.records()


@SYNTAXES
def test_a_puppet_is_read_whole(server, spell):
    file = spell(puppet().records())
    mesh = read(server, file)
    assert_close(mesh["vertices"], Fbx(file).points())
    assert mesh["faces"] == [*QUADS, [12, 13, 14]]
    assert list(deltas_of(mesh)) == ["smile", "blink"]
    assert_close(deltas_of(mesh)["smile"], np.r_[SMILE, 0 * HAT])
    obj = deform(server, file, STILL, format="obj").ok().body.decode()
    assert obj.index("o body") < obj.index("usemtl cloth") < obj.index("usemtl skin") < obj.index("o hat")


@pytest.mark.parametrize("order", range(6))
def test_pivots_and_geometric_transforms(server, order):
    scene = Scene()
    parent = scene.model("parent", PIVOTS | {"RotationOrder": order})
    scene.geometry(scene.model("child", PIVOTS, parent), HAT, [[0, 1, 2]])
    file = binary(scene.records())
    assert_close(read(server, file)["vertices"], Fbx(file).points(), 1e-5)
    assert_close(moved(server, file, linear(TURN)).points(), Fbx(file).points() @ TURN.T, 1e-5)


def test_a_pre_rotation_that_is_switched_off(server):
    assert_close(read(server, binary(triangle(PreRotation=[90.0, 0, 0], RotationActive=0)))["vertices"], HAT)


@pytest.mark.parametrize("kind, tip", [(0, [2, 2, 0]), (1, [2, 3, 0]), (2, [2, 1, 0])])
def test_how_a_scale_is_inherited(server, kind, tip):
    scene = Scene()
    parent = scene.model("parent", {"Lcl Scaling": [2.0, 3, 1]})
    members = {"Lcl Translation": [1.0, 0, 0], "Lcl Rotation": [0, 0, 90.0], "InheritType": kind}
    scene.geometry(scene.model("child", members, parent), HAT, [[0, 1, 2]])
    assert_close(read(server, binary(scene.records()))["vertices"][2], tip)


def test_a_mirrored_instance_faces_outward(server):
    assert read(server, binary(twins().records()))["faces"] == [[0, 1, 2], [3, 5, 4]]


def test_lines_are_no_faces_and_stay(server):
    file = binary(triangle(faces=[[0, 1], [0, 1, 2]]))
    assert read(server, file)["faces"] == [[0, 1, 2]]
    assert array(moved(server, file, poke(0)).all("Geometry")[0], "PolygonVertexIndex").tolist() == [0, -2, 0, 1, -3]


def test_connections_that_are_repeated_count_once(server):
    scene = twins()
    wanted = read(server, binary(scene.records()))
    scene.links *= 2
    assert read(server, binary(scene.records())) == wanted


def test_names_lose_only_a_deformers_prefix(server):
    scene = Scene()
    geometry = scene.geometry(scene.model("hat"), HAT, [[0, 1, 2]])
    deformer = scene.add("Deformer", "Deformer::ns:face", "BlendShape", parent=geometry)
    for name in ["ns:face.a", "blendShape2.b", "Key.001", 'say "ö"', "a"]:
        scene.channel(deformer, name, {100: HAT})
    for spell in (binary, text):
        assert list(deltas_of(read(server, spell(scene.records())))) == ["a", "b", "Key.001", 'say "ö"', "a_4"]


@pytest.mark.parametrize(
    "save",
    [
        lambda file: file.replace(b"\n", b"\r\n"),
        lambda file: file.replace(b"\n", b"\r"),
        lambda file: b"\xef\xbb\xbf" + file.rstrip(),
        lambda file: file.replace(b"{\n", b"{ \t\n\n").replace(b"\nC:", b"\n;a {comment}\nC:"),
        lambda file: file.replace(b",1.0", b"\n,1.0"),
    ],
)
def test_text_comes_back_as_it_was_saved(server, save):
    clean = text(puppet().records())
    assert deform(server, save(clean), STILL).ok().body == save(clean)
    assert read(server, deform(server, save(clean), poke(0)).body) == read(server, deform(server, clean, poke(0)).body)


def test_utf_16_text(server):
    file = text(puppet().records())
    assert read(server, file.decode().encode("utf-16")) == read(server, file)


@pytest.mark.parametrize("version, order", [(7100, "<"), (7500, "<"), (7700, ">")])
def test_binary_comes_back_with_mayas_footer(server, version, order):
    file = binary(puppet().records(), version, order)
    reply = deform(server, file + b"0123456789abcdef", STILL).ok().body
    padding = 16 - len(file) % 16
    footer = b"0123456789abcdef" + bytes(padding + 4) + struct.pack(order + "I", version) + bytes(120) + END_MARK
    assert reply == file + footer
    assert_close(read(server, deform(server, file, shift((1, 2, 3))).body)["vertices"][:12], TUBE + [1, 2, 3])


def test_a_record_that_does_not_state_its_end(server):
    file = binary(puppet().records())
    at = file.index(b"\x07Unknown") - 12
    assert read(server, file[:at] + bytes(4) + file[at + 4 :]) == read(server, file)


@SYNTAXES
@pytest.mark.parametrize("bend", [0, 40])
@pytest.mark.parametrize("change", [np.eye(3), 2 * np.eye(3), 1.5 * TURN])
def test_joints_shapes_and_takes_go_with_the_whole(server, spell, bend, change):
    file = spell(puppet(bend).records())
    request = linear(change)
    request["targets"] = np.array(request["targets"]) + [1, 2, 3]
    before, after = Fbx(file), moved(server, file, request)
    for view in [{}, {"time": 0.5}, {"time": 2}, {"shape": "smile"}, {"shape": "smile", "step": 0}]:
        if bend == 0 or "shape" not in view:
            assert_close(after.points(**view), before.points(**view) @ change.T + [1, 2, 3], 1e-4)

    # The bind pose is the tube still, with its joints where the clusters say.
    assert_close(array(after.all("Geometry")[0], "Vertices", 3), TUBE @ change.T + [1, 2, 3], 1e-5)
    for cluster, node, height in zip(after.all("Cluster"), after.all("Pose")[0][2], (1, 3), strict=True):
        assert_close(matrix(cluster, "TransformLink")[:3, 3], change @ [0, height, 0] + [1, 2, 3], 1e-5)
        assert_close(matrix(cluster, "TransformLink") @ matrix(cluster, "Transform"), np.eye(4), 1e-6)
        assert_close(matrix(node, "Matrix"), matrix(cluster, "TransformLink"), 1e-6)
    assert child(after.all("Geometry")[0], "Unknown")[1] == [1, "kept"]
    assert child(after.all("Video")[0], "Content")[1] in ([PIXEL], [base64.b64encode(PIXEL).decode()])


@SYNTAXES
def test_slopes_of_keys_grow_with_the_character(server, spell):
    scene, data = puppet(), np.float32([3, -1, 9.419963e-30, 0])
    stored = data if spell is binary else data.view(np.int32).astype(int)
    for each in scene.objects:
        each[2] += [record("KeyAttrFlags", np.array([8])), record("KeyAttrDataFloat", stored)] * (
            each[0] == "AnimationCurve"
        )
    found = array(
        moved(server, spell(scene.records()), linear(2 * np.eye(3))).all("AnimationCurve")[0], "KeyAttrDataFloat"
    )
    found = found if spell is binary else np.int32(found).view(np.float32)
    assert found.tolist() == (data * [2, 2, 1, 1]).tolist()


def test_normals_and_tangents_follow_the_surface(server):
    tangents = layer("Tangent", "ByPolygonVertex", Tangents=np.array([1.0, 0, 0]), TangentsIndex=np.zeros(3, int))
    normals = layer("Normal", "ByVertice", Normals=np.tile([0, 1.0, 0], 3))
    file = binary(
        triangle(
            normals,
            tangents,
            record("Layer", 0, children=[record("LayerElement", children=[record("Type", "LayerElementNormal")])]),
        )
    )
    [geometry] = moved(server, file, linear(TURN)).all("Geometry")
    assert_close(array(child(geometry, "LayerElementNormal"), "Normals", 3), [TURN[:, 1]] * 3, 1e-6)
    assert_close(array(child(geometry, "LayerElementTangent"), "Tangents"), TURN[:, 0], 1e-6)

    [geometry] = moved(server, file, linear(TURN), normals="keep").all("Geometry")
    assert_close(array(child(geometry, "LayerElementNormal"), "Normals", 3), [[0, 1, 0]] * 3)
    assert b"LayerElementNormal" not in deform(server, file, STILL, normals="drop").ok().body


def test_corners_that_shared_a_normal_get_their_own(server):
    normals = layer("Normal", "AllSame", Normals=np.array([0, 1.0, 0]))
    file = binary(triangle(normals, faces=[[0, 1, 2], [3, 4, 5]], points=np.r_[HAT, HAT + 5]))
    element = child(moved(server, file, poke(2, (0, 1, 0))).all("Geometry")[0], "LayerElementNormal")
    assert child(element, "MappingInformationType")[1] == ["ByPolygonVertex"]
    assert_close(array(element, "Normals", 3), unit(np.repeat([[-1, 1, 0], [0, 1, 0]], 3, axis=0)), 1e-6)


@SYNTAXES
def test_instances_share_their_geometry_until_one_changes(server, spell):
    file = spell(twins().records())
    assert len(moved(server, file, STILL).all("Geometry")) == 2
    after, wanted = moved(server, file, poke(0)), Fbx(file).points()
    wanted[0, 1] += 0.5
    assert_close(after.points(), wanted)

    after = moved(server, file, poke(0), as_shape="poke")
    assert_close(after.points(shape="poke"), wanted)
    assert_close(after.points(shape="wide"), Fbx(file).points(shape="wide"))
    assert len(after.all("BlendShapeChannel")) == 3


@SYNTAXES
@pytest.mark.parametrize("name", ['a "new" one', "blendShape1.x"])
def test_a_shape_is_added_to_a_posed_skin(server, spell, name):
    file = spell(puppet(40).records())
    reply = deform(server, file, shift((1, 2, 3)), as_shape=name).ok().body
    after = Fbx(reply)
    after.check_counts()
    assert list(deltas_of(read(server, reply))) == ["smile", "blink", name]
    assert_close(
        after.points(shape=list(after.channels(after.all("Geometry")[0]))[-1]), Fbx(file).points() + [1, 2, 3], 1e-5
    )
    assert_close(after.points(shape="smile", step=0)[:4], TUBE[:4] + HALF_SMILE[:4])


def test_a_replaced_shape_keeps_its_place_and_curve_and_leaves_its_in_between_to_its_backup(server):
    after = moved(server, binary(puppet().records()), poke(0), as_shape="smile")
    channels = after.channels(after.all("Geometry")[0])
    assert list(channels)[:2] == ["smile", "blink"] and array(channels["smile"], "FullWeights").tolist() == [100]
    assert (
        len(after.below(channels["smile"], "Shape")) == len(after.below(channels["smile"], "AnimationCurveNode")) == 1
    )
    assert_close(after.points(shape="smile")[:12] - TUBE, np.eye(12)[:, :1] * [0, 0.5, 0])
    assert_close(after.points(shape="blink")[:12] - TUBE, BLINK)
    backup = channels["smile.original"]
    assert array(backup, "FullWeights").tolist() == [50, 100] and not after.below(backup, "AnimationCurveNode")
    assert_close(after.points(shape="smile.original", step=0)[:12] - TUBE, HALF_SMILE)
    assert_close(after.points(shape="smile.original")[:12] - TUBE, SMILE)


def test_blenders_weights_for_each_index_stay_with_their_vertices(server):
    scene = Scene()
    deformer = scene.add(
        "Deformer", "Deformer::", "BlendShape", parent=scene.geometry(scene.model("hat"), HAT, [[0, 1, 2]])
    )
    scene.objects[scene.channel(deformer, "wide", {100: HAT}) - 2**60][2] = [
        record("FullWeights", np.array([20.0, 10]))
    ]
    after = moved(server, binary(scene.records()), linear(TURN))
    assert array(after.all("Shape")[0], "Indexes").tolist() == [1, 2]
    assert array(after.all("BlendShapeChannel")[0], "FullWeights").tolist() == [10, 20]


def nested(depth):
    return [record("A", children=nested(depth - 1))] if depth else []


def circle():
    scene = twins()
    scene.link(2**60, 2**60)
    del scene.links[0]
    return scene.records()


@pytest.mark.parametrize(
    "file, status, words",
    [
        (binary([], 6100), 415, ["FBX 6.1", "export it again"]),
        (b"; FBX 6.1.0 project file\n", 415, ["FBX 6.1"]),
        (b"FBXHeaderExtension: {\nFBXVersion: 5800\n}\n", 415, ["FBX 5.8"]),
        (binary(triangle())[:-40], 400, ["cut off"]),
        (text(triangle())[:-3], 400, ["cut off"]),
        (text(triangle()[:3]), 400, ["no Connections"]),
        (text(triangle()).replace(b"Objects:", b"}"), 400, ["line 17"]),
        (text(triangle()).replace(b"*9", b"*12"), 400, ["hat", "Vertices", "12 numbers"]),
        (text(triangle()).replace(b"*9", b"*4000000000"), 413, ["vertices"]),
        (text(triangle()).replace(b"0.0,", b"-1.#IND,", 1), 400, ["hat", "control point 0"]),
        (binary(triangle(faces=[[0, 1, 3]])), 400, ["hat", "control point 3"]),
        (binary(triangle(points=[], faces=[])), 400, ["no polygon mesh"]),
        (text(circle()), 400, ["ancestor"]),
        (binary(nested(40)), 413, ["levels"]),
        (text(nested(40)), 413, ["levels"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_refusals_name_their_cause(server, file, status, words):
    send(server, file).problem(status, *words)


def test_files_of_maya_max_and_blender_come_back(server, shared_data):
    for path in [*shared_data.glob("formats/ufbx/*_7?00_*.fbx"), shared_data / "rocketbox/man.fbx"]:
        file = path.read_bytes()
        end = parse_binary(file)[1] + 16 if file.startswith(b"Kaydara") else None
        reply = deform(server, file, STILL).ok().body
        assert reply == file or ("blender" in path.name and reply[:end] == file[:end]), path.name
        if "maya" in path.name:
            moved(server, file, shift((1, 2, 3)), as_shape="lift")
