"""glTF as exporters and packers write it. Khronos's validator also sees every reply (see conftest.py)."""

import base64
import io
import json

import numpy as np
import pytest
from client import obj_rows
from gltf_files import Glb, build, pack
from gltf_validator import Batch, is_installed
from meshes import DOME, VERTICES, assert_close, shift
from PIL import Image
from scipy.spatial.transform import Rotation
from skinning import Rig
from test_gltf import ARRAYS, CHANNEL, FILE, FLAT, POKE, PRIMITIVE, SCENE, TRIANGLES, UP, WORLD, deform

TURN = Rotation.from_rotvec([0.3, -0.5, 0.4]).as_matrix()
STILL = shift((0, 0, 0))


def linear(matrix):
    marks = np.vstack([np.eye(3), np.zeros(3)])
    return {"landmarks": marks, "targets": marks @ matrix.T, "kernel": "linear"}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def read(server, file):
    return deform(server, file, STILL, format="json").json()


def one_mesh(arrays, primitive, node=(), **members):
    return build(arrays, nodes=[{"mesh": 0, **dict(node)}], meshes=[{"primitives": [primitive]}], **members)


def requiring(*names):
    return {"extensionsUsed": names, "extensionsRequired": names}


def deltas_of(mesh):
    result = {}
    for shape in mesh["shapes"]:
        deltas = result[shape["name"]] = np.zeros(np.shape(mesh["vertices"]))
        deltas[shape.get("indices", slice(None))] = np.reshape(shape["deltas"], (-1, 3))
    return result


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2"])
def test_quantized_positions_normals_and_targets(server, kind, normalized):
    limits = np.iinfo(kind)
    stored = np.random.default_rng(1).integers(limits.min, limits.max, (6, 3), kind, endpoint=True)
    stored[0] = limits.min, limits.max, 0
    normals, target = np.tile(np.int8([0, 76, 102]), (6, 1)), np.tile(np.int8([-5, 0, 9]), (6, 1))
    scale = 2 if normalized else 2 / limits.max
    file = one_mesh(
        [stored, normals, target],
        {"attributes": {"POSITION": 0, "NORMAL": 1}, "targets": [{"POSITION": 2}]},
        {"scale": [scale] * 3},
        accessor_members={0: {"normalized": normalized}, 1: {"normalized": True}},
        **requiring("KHR_mesh_quantization"),
    )
    world = scale * (np.maximum(stored / limits.max, -1) if normalized else stored.astype(float))
    glb = Glb(deform(server, file, linear(TURN)).ok().body)
    assert_close(glb.attribute("POSITION") * scale, world @ TURN.T, 1e-5)
    assert_close(glb.attribute("NORMAL"), unit(normals / 127) @ TURN.T, 1e-5)
    assert_close(glb.accessor(glb.json["meshes"][0]["primitives"][0]["targets"][0]["POSITION"]), target @ TURN.T, 1e-4)


def test_quantized_uvs_get_their_range_from_the_texture_transform(server):
    stored, image = np.uint16([[0, 0], [4095, 0], [0, 4095]]), io.BytesIO()
    Image.new("RGB", (1, 1)).save(image, "png")
    transform = {"KHR_texture_transform": {"offset": [0.25, 0.125], "scale": [0.5 * 65535 / 4095] * 2}}
    file = one_mesh(
        [np.eye(3), stored],
        {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0},
        accessor_members={1: {"normalized": True}},
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}}}],
        textures=[{"source": 0}],
        images=[{"uri": "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()}],
        **requiring("KHR_texture_transform"),
    )
    uvs = obj_rows(deform(server, file, STILL, format="obj").ok().body, b"vt")
    assert_close(uvs, [[0.25, 0.875], [0.75, 0.875], [0.25, 0.375]], 1e-5)
    assert_close(Glb(deform(server, file, shift()).ok().body).attribute("TEXCOORD_0"), stored)


@pytest.mark.parametrize("order", [None, [4, 2, 0, 1, 3]])
@pytest.mark.parametrize(
    ("mode", "faces"),
    [
        (0, []),
        (1, []),
        (2, []),
        (3, []),
        (5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]),
        (6, [[1, 2, 0], [2, 3, 0], [3, 4, 0]]),
    ],
)
def test_points_lines_strips_and_fans(server, mode, faces, order):
    points = VERTICES[[0, 9, 1, 10, 2]]
    primitive = {"attributes": {"POSITION": 0}, "mode": mode} | ({"indices": 1} if order else {})
    file = one_mesh([points, np.uint8(order or [0])], primitive)
    assert read(server, file).get("faces", []) == [[order[i] if order else i for i in face] for face in faces]
    glb = Glb(deform(server, file, shift()).ok().body)
    assert glb.json["meshes"][0]["primitives"] == [primitive]
    assert_close(glb.attribute("POSITION"), points + [0, 0, 1])


@pytest.mark.parametrize("query", [{}, {"as_shape": "poke"}])
def test_vrm_expressions_still_reach_every_node(server, query):
    bind, flag = {"mesh": 0, "index": 0, "weight": 100}, {"mesh": 0, "firstPersonFlag": "Auto"}
    old = {"blendShapeMaster": {"blendShapeGroups": [{"binds": [bind]}]}, "firstPerson": {"meshAnnotations": [flag]}}
    new = {"expressions": {"preset": {"aa": {"morphTargetBinds": [{"node": 1, "index": 0, "weight": 1}]}}}}
    extensions = {"VRM": old, "VRMC_vrm": new}
    file = build(ARRAYS, **SCENE, extensions=extensions, extensionsUsed=list(extensions))
    glb = Glb(deform(server, file, shift(), **query).ok().body)
    assert [node["mesh"] for node in glb.json["nodes"]] == [0, 1]
    if query:
        assert list(glb.json["extensions"]["VRMC_vrm"]["expressions"].pop("custom")) == ["poke"]
        assert glb.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"].pop()["name"] == "poke"
    assert glb.json["extensions"]["VRMC_vrm"] == new
    assert glb.json["extensions"]["VRM"] == {
        "blendShapeMaster": {"blendShapeGroups": [{"binds": [bind, bind | {"mesh": 1}]}]},
        "firstPerson": {"meshAnnotations": [flag, flag | {"mesh": 1}]},
    }
    for mesh in glb.json["meshes"]:
        assert mesh["extras"]["targetNames"] == ["lift", *query.values()]
        assert_close(glb.accessor(mesh["primitives"][0]["targets"][0]["POSITION"]), 0.1 * UP)


@pytest.mark.parametrize("name", ["KHR_draco_mesh_compression", "EXT_meshopt_compression"])
def test_an_optional_compressed_copy_is_removed(server, name):
    stale = b"STALE!!!" * 8
    glb = Glb(one_mesh([FLAT, TRIANGLES, np.frombuffer(stale, "u1")], {"attributes": {"POSITION": 0}, "indices": 1}))
    del glb.json["accessors"][2]
    if "draco" in name:
        glb.json["meshes"][0]["primitives"][0]["extensions"] = {name: {"bufferView": 2, "attributes": {"POSITION": 0}}}
    else:
        copy = glb.json["bufferViews"].pop() | {"byteStride": 4, "count": len(TRIANGLES), "mode": "TRIANGLES"}
        glb.json["bufferViews"][1]["extensions"] = {name: copy}
    reply = deform(server, pack(glb.json | {"extensionsUsed": [name]}, glb.data), shift()).ok()
    assert name in reply.headers["Facewarp-Report"]
    assert name.encode() not in reply.body and b"STALE" not in reply.body
    assert_close(Glb(reply.body).attribute("POSITION"), FLAT + [0, 0, 1])


def test_a_gltf_over_the_limit_for_json(start_server):
    server = start_server("--max-json", "32M")
    glb = Glb(FILE)
    data = glb.data + bytes(26 << 20)
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    file = json.dumps(glb.json | {"buffers": [{"uri": uri, "byteLength": len(data)}]}).encode()
    assert len(file) > 32 << 20
    for mesh in file, server.upload(file):
        assert_close(read(server, deform(server, mesh, shift()).ok().body)["vertices"], WORLD + [0, 0, 1], 1e-5)


@pytest.mark.parametrize("uri", ["head%20data.bin", "buffers/HEAD data.BIN", "..\\buffers\\head data.bin"])
def test_a_part_is_a_buffer_whatever_its_folder_and_letter_case(server, uri):
    glb = Glb(FILE)
    file = json.dumps(glb.json | {"buffers": [{"uri": uri, "byteLength": len(glb.data)}]}).encode()
    parts = {"mesh": file, "request": shift(), "data": ("export/head data.bin", bytes(glb.data))}
    assert_close(read(server, server.multipart("/v1/deform", parts).ok().body)["vertices"], WORLD + [0, 0, 1], 1e-5)


def test_a_new_file_keeps_seams_colours_and_groups(server):
    obj = b"""v 0 0 0 1 0 0\nv 1 0 0 0 0.5 0\nv 1 1 0 0 0 1\nv 0 1 0 1 1 1
vt 0 0\nvt 0.5 0\nvt 0.5 0.25\nvt 0.75 0.25\nvt 0 1
g left\nusemtl skin\nf 1/1 2/2 3/3\ng right\nusemtl lips\nf 1/1 3/4 4/5\n"""
    glb = Glb(deform(server, obj, POKE | {"landmarks": [2]}, format="glb", as_shape="poke").ok().body)
    colors = np.array([[1, 0, 0], [0, 0.214041, 0], [0, 0, 1], [1, 1, 1]])
    expected = [
        ("left", "skin", [0, 1, 2], [[0, 1], [0.5, 1], [0.5, 0.75]]),
        ("right", "lips", [0, 2, 3], [[0, 1], [0.75, 0.75], [0, 0]]),
    ]
    for primitive, (group, material, own, uvs) in zip(glb.json["meshes"][0]["primitives"], expected, strict=True):
        attributes = {name: glb.accessor(index) for name, index in primitive["attributes"].items()}
        assert_close(attributes["POSITION"], obj_rows(obj, b"v")[own])
        assert_close(attributes["TEXCOORD_0"], uvs)
        assert_close(attributes["COLOR_0"][:, :3], colors[own])
        assert primitive["extras"]["groups"] == [group]
        assert glb.json["materials"][primitive["material"]]["name"] == material
        assert glb.accessor(primitive["indices"]).ravel().tolist() == [0, 1, 2]
        assert_close(glb.accessor(primitive["targets"][0]["POSITION"])[:, 2], 0.2 * (np.array(own) == 2))


def test_the_ict_head_keeps_every_uv_and_its_seams_stay_closed(server, shared_data):
    obj = (shared_data / "ict-facekit" / "generic_neutral_mesh.obj").read_bytes()
    vertices, uvs, fields = obj_rows(obj, b"v"), obj_rows(obj, b"vt")[:, :2], POKE | {"c": 40}
    words = {word for line in obj.splitlines() if line.startswith(b"f ") for word in line.split()[1:]}
    v, t = np.array([word.split(b"/")[:2] for word in words], int).T - 1
    moves = deform(server, obj, fields, format="f32").vertices() - vertices
    glb = Glb(deform(server, obj, fields, format="glb", as_shape="poke").ok().body)
    primitives = glb.json["meshes"][0]["primitives"]
    own = [np.hstack([glb.accessor(p["attributes"][name]) for name in ("POSITION", "TEXCOORD_0")]) for p in primitives]
    rows = np.vstack(own)
    drawn = np.vstack([part[glb.accessor(p["indices"]).ravel()] for part, p in zip(own, primitives)])
    expected = np.hstack([vertices[v], uvs[t] * [1, -1] + [0, 1]]).astype("f4")
    assert len(vertices) < len(rows) < 1.1 * len(vertices)
    assert set(map(tuple, drawn.tolist())) == set(map(tuple, expected.tolist()))
    original = {tuple(point): i for i, point in enumerate(vertices.astype("f4").tolist())}
    wanted = moves[[original[tuple(point)] for point in rows[:, :3].tolist()]]
    assert_close(np.vstack([glb.accessor(p["targets"][0]["POSITION"]) for p in primitives]), wanted, 1e-5)


def test_a_skin_is_seen_as_its_joints_pose_it(server):
    share = np.linspace(0, 1, 81)[:, None]
    binds = np.stack([np.eye(4)] * 2)
    binds[1, 3, :3] = [0, -1, 0]
    file = build(
        [FLAT, np.tile(np.uint8([0, 1, 0, 0]), (81, 1)), np.hstack([share, 1 - share, 0 * share, 0 * share]), binds],
        nodes=[
            {"mesh": 0, "skin": 0, "translation": [9, 9, 9]},
            {"children": [2], "scale": [2, 2, 2]},
            {"translation": [0, 1, 0], "rotation": Rotation.from_matrix(TURN).as_quat().tolist()},
        ],
        meshes=[{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}],
        skins=[{"joints": [1, 2], "inverseBindMatrices": 3}],
    )

    def posed(points):
        return 2 * (share * points + (1 - share) * ((points - [0, 1, 0]) @ TURN.T + [0, 1, 0]))

    assert_close(read(server, file)["vertices"], posed(FLAT), 1e-5)
    assert_close(Rig(deform(server, file, shift()).ok().body).points(), posed(FLAT) + UP, 1e-5)
    glb = Glb(deform(server, file, shift(), as_shape="up").ok().body)
    target = glb.accessor(glb.json["meshes"][0]["primitives"][0]["targets"][0]["POSITION"])
    assert_close(posed(FLAT + target), posed(FLAT) + UP, 1e-5)


def test_a_shared_cubic_quantized_weight_curve_is_widened_only_where_needed(server):
    keys = np.uint8([0, 51, 102, 153, 255, 0])
    sampler = {"input": 4, "output": 5, "interpolation": "CUBICSPLINE"}
    channels = [CHANNEL, {"sampler": 0, "target": {"node": 1, "path": "weights"}}]
    scene = SCENE | {"animations": [{"samplers": [sampler], "channels": channels}]}
    file = build([*ARRAYS[:5], keys], {5: {"normalized": True}}, **scene)
    glb = Glb(deform(server, file, POKE, as_shape="poke").ok().body)
    animation = glb.json["animations"][0]
    wide, kept = (glb.accessor(animation["samplers"][c["sampler"]]["output"]) for c in animation["channels"])
    assert_close(wide.reshape(6, 2), np.column_stack([keys / 255, 0 * keys]))
    assert_close(kept.ravel(), keys)


def test_tangents_follow_a_shear_and_keep_their_sign(server):
    tangents, matrix = np.tile([0.6, 0.8, 0, -1], (81, 1)), TURN @ [[2, 0.5, 0], [0, 1, 0], [0.3, 0, 1]]
    file = one_mesh([*ARRAYS[:4], tangents], PRIMITIVE | {"attributes": {"POSITION": 0, "NORMAL": 1, "TANGENT": 4}})
    glb = Glb(deform(server, file, linear(matrix)).ok().body)
    assert_close(glb.attribute("TANGENT"), np.hstack([unit(tangents[:, :3] @ matrix.T), tangents[:, 3:]]), 1e-5)
    assert_close(glb.attribute("NORMAL"), unit(UP @ np.linalg.inv(matrix)), 1e-5)


def test_a_shape_that_turns_the_mesh_turns_its_leaning_normals(server):
    normals = unit(UP + np.random.default_rng(3).normal(0, 0.3, (81, 3)))
    glb = Glb(
        deform(server, one_mesh([VERTICES, normals, *ARRAYS[2:4]], PRIMITIVE), linear(TURN), as_shape="a").ok().body
    )
    changes = glb.accessor(glb.json["meshes"][0]["primitives"][0]["targets"][1]["NORMAL"])
    assert_close(normals + changes, normals @ TURN.T, 1e-5)


@pytest.mark.parametrize("kind", ["glb", "gltf"])
def test_shapes_survive_a_round_trip_and_serve_as_blend_sources(server, kind):
    dense, sparse = np.random.default_rng(2).normal(0, 0.1, (81, 3)), np.zeros((81, 3))
    sparse[[3, 80]] = [0.5, 0, -0.25]
    shapes = {"dense": dense, 'spärse "1"': sparse, "still": 0 * dense}
    mesh = DOME | {"shapes": [{"name": name, "deltas": deltas} for name, deltas in shapes.items()]}
    file = deform(server, mesh, STILL, format=kind).ok().body
    sources = [{"shape": "dense", "strength": 0.5}, {"shape": 'spärse "1"'}]
    request = {"sources": sources, "combine": "add", "as_shape": "both"}
    result = deltas_of(read(server, server.multipart("/v1/blend", {"mesh": file, "request": request}).ok().body))
    assert list(result) == [*shapes, "both"]
    assert_close(list(result.values()), [*shapes.values(), 0.5 * dense + sparse], 1e-5)


@pytest.mark.parametrize("query", [{"format": "glb"}, {"as_shape": "new"}, {"normals": "drop", "format": "gltf"}])
def test_khronos_samples_move_and_stay_valid(server, shared_data, query):
    paths = sorted((shared_data / "formats" / "khronos").glob("*.gl*"))
    assert paths
    for path in paths:
        parts = {"mesh": path.read_bytes()}
        others = [other for other in path.parent.iterdir() if f'"{other.name}"'.encode() in parts["mesh"]]
        parts |= {other.name: (other.name, other.read_bytes()) for other in others}
        before = server.multipart("/v1/deform", parts | {"request": STILL}, query={"format": "f32"}).vertices()
        after = read(server, server.multipart("/v1/deform", parts | {"request": linear(TURN)}, query=query).ok().body)
        moved = after["vertices"] + (deltas_of(after)["new"] if "as_shape" in query else np.zeros(3))
        assert_close(moved, before @ TURN.T, 1e-4 * np.abs(before).max())


@pytest.mark.parametrize("name", ["MorphStressTest.gltf", "MorphPrimitivesTest.gltf"])
def test_the_command_line_embeds_the_files_beside_a_gltf(run_facewarp, shared_data, tmp_path, name):
    path, output = shared_data / "formats" / "khronos" / name, tmp_path / "out.glb"
    result = run_facewarp("convert", "--mesh", path, "-o", output)
    assert result.returncode == 0, result.stderr
    source, glb = json.loads(path.read_bytes()), Glb(output.read_bytes())
    original = Glb(pack(source, path.with_suffix(".bin").read_bytes()))
    assert_close(glb.attribute("POSITION"), original.attribute("POSITION"))
    for before, after in zip(source["images"], glb.json["images"], strict=True):
        content = path.with_name(before["uri"]).read_bytes()
        assert glb.rows(after, 5121, len(content), 1).tobytes() == content


def test_the_validator_reports_only_errors_that_the_upload_lacked():
    if not is_installed():
        pytest.skip("gltf-validator is absent")
    faulty = build(ARRAYS, {0: {"max": [9, 9, 9]}}, **SCENE)
    for source, codes in (FILE, {"ACCESSOR_MAX_MISMATCH"}), (faulty, set()):
        batch = Batch()
        with batch.folder:
            batch.add(faulty, batch.keep_sources([(None, source)]))
            assert {error["code"] for _, errors in batch.new_errors() for error in errors} == codes


def test_a_field_may_cite_the_part_of_its_own_name_from_within(server):
    fields = POKE | {"landmarks": {"file": "@landmarks", "format": "wrap"}}
    parts = {"mesh": FILE, "request": fields, "landmarks": ("points.json", [{"x": 0, "y": 0, "z": 0}])}
    assert_close(server.multipart("/v1/deform", parts, query={"format": "f32"}).vertices()[40], [0, 0, 0.2])
    server.multipart("/v1/deform", parts | {"request": POKE}).problem(400, "landmarks", code="duplicate_field")
    parts = {"mesh": DOME, "request": {"sources": [{"mesh": "@sources", "strength": 0.5}]}}
    reply = server.multipart("/v1/blend", parts | {"sources": DOME | {"vertices": VERTICES + UP}})
    assert_close(reply.vertices(), VERTICES + UP / 2, 1e-5)
