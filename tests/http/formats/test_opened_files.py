"""A mouth that `rig` opens, in each kind of file: all else stays, and new vertices take after their neighbours.

Attributes are linear in the position here, so the right value at any new vertex is known.
"""

import io
import json
import zipfile
from functools import cache

import numpy as np
import pytest
from client import obj_rows
from fbx_files import Fbx, Scene, affine, array, binary, child, layer, record, text
from gltf_codecs import recode
from gltf_files import build
from meshes import assert_close
from scipy.spatial.transform import Rotation
from sealed_heads import LIPS, scanned
from skinning import Rig

HEAD = scanned(70)
POINTS, TRIANGLES = HEAD.points, HEAD.triangles
COUNT = len(POINTS)
PARTS = ["mouth_lining", "mouth_gums", "mouth_teeth", "mouth_tongue"]
PROP = np.array([[0, -30, 0], [1, -30, 0], [0, -29, 0.0]])


def uvs_at(points):
    return 0.5 + points[:, :2] / 40


def bulge_at(points):
    return points @ np.array([[0.1, 0, 0], [0, 0, 0.05], [0, 0.02, 0]])


def neck_at(points):
    """The weight of the neck's joint. The head's has the rest, and all of the face above the nostrils."""
    return np.clip((-1.5 - points[:, 1]) / 12, 0, 1)


def rig(server, file, **fields):
    return server.multipart("/v1/rig", {"mesh": file, "request": {"sets": "arkit", **fields}}).ok().body


def is_at_lips(points):
    return len(points) > 15 and (np.abs(points - LIPS) < (3, 0.4, 1.7)).all()


@cache
def skinned_glb(mirror=1, **members):
    """Two primitives share the head's vertices, and a prop's follow. Key 1 of the animation nods the head."""
    neck, local = neck_at(POINTS), POINTS * (mirror, 1, 1)
    wound = TRIANGLES[:, ::mirror]
    is_left = POINTS[TRIANGLES, 0].mean(axis=1) > 0.7
    arrays = [
        local,
        uvs_at(POINTS),
        np.tile(np.uint8([0, 1, 0, 0]), (COUNT, 1)),
        np.c_[neck, 1 - neck, 0 * local[:, :2]],
    ]
    arrays += [bulge_at(POINTS) * (mirror, 1, 1), wound[is_left].ravel(), wound[~is_left].ravel(), PROP]
    arrays += [np.array([0.0, 1]), np.array([[0, 0, 0, 1], Rotation.from_euler("x", 0.5).as_quat()])]
    arrays += [np.tile(np.diag([mirror, 1.0, 1, 1]).ravel(), (2, 1)), np.tile([0.0, 0, 1], (COUNT, 1))]
    shared = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 2, "WEIGHTS_0": 3, "NORMAL": 11}}
    primitives = [{**shared, "targets": [{"POSITION": 4}], "indices": 5 + k, "material": k} for k in range(2)]
    return build(
        arrays,
        scene=0,
        scenes=[{"nodes": [0, 1, 2]}],
        nodes=[{"mesh": 0, "skin": 0}, {"mesh": 1}, {"name": "neck", "children": [3]}, {"name": "head"}],
        meshes=[
            {"primitives": primitives, "extras": {"targetNames": ["bulge"]}},
            {"primitives": [{"attributes": {"POSITION": 7}}]},
        ],
        materials=[{"name": "left"}, {"name": "right"}],
        skins=[{"joints": [2, 3], "inverseBindMatrices": 10}],
        animations=[
            {
                "samplers": [{"input": 8, "output": 9}],
                "channels": [{"sampler": 0, "target": {"node": 3, "path": "rotation"}}],
            }
        ],
        extras={"note": "kept"},
        **({"extensionsUsed": ["VRM"], "extensions": {"VRM": VRM}} if members else {}),
    )


VRM = {"specVersion": "0.0", "materialProperties": [{"name": "left"}, {"name": "right"}]}


def volume_of(points, triangles):
    return np.linalg.det(points[triangles] - points.mean(axis=0)).sum() / 6


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_glb_keeps_all_else_and_new_vertices_take_after_the_old(server, mirror):
    before, after = Rig(skinned_glb(mirror)), Rig(rig(server, skinned_glb(mirror)))
    for member in ("nodes", "scenes", "extras"):
        assert after.json[member] == before.json[member]
    primitives = after.json["meshes"][0]["primitives"]
    assert [after.json["materials"][each["material"]]["name"] for each in primitives] == ["left", "right", *PARTS]
    assert primitives[0]["attributes"] == primitives[1]["attributes"]
    assert_close(after.points(nodes=[1]), PROP, 0)

    end, rest = len(after.attribute("POSITION")), after.points(nodes=[0])
    assert_close(rest[:COUNT], before.points(nodes=[0]), 0)
    assert is_at_lips(rest[COUNT:end])
    assert_close(after.attribute("TEXCOORD_0"), uvs_at(rest[:end]), 1e-4)
    assert_close(after.points(nodes=[0], target=0)[:end] - rest[:end], bulge_at(rest[:end]), 1e-3)
    weights = (after.attribute("WEIGHTS_0") * (after.attribute("JOINTS_0") == 0)).sum(axis=1)
    assert_close(weights, neck_at(rest[:end]), 1e-4)

    # Teeth, gums and the tongue turn with the head alone, and the tongue is wound outward.
    organs = slice(end + len(after.accessor(primitives[2]["attributes"]["POSITION"])), None)
    assert_close(after.points(1, [0])[organs], Rotation.from_euler("x", 0.5).apply(rest[organs]), 1e-4)
    tongue = after.accessor(primitives[5]["attributes"]["POSITION"]), after.accessor(primitives[5]["indices"])
    assert volume_of(tongue[0], tongue[1].reshape(-1, 3)) > 5


@pytest.mark.parametrize("mode", ["draco", "meshopt"])
def test_a_compressed_glb_opens(server, mode):
    after = Rig(recode(rig(server, recode(skinned_glb(), mode)), "plain"))
    names = after.json["meshes"][0]["extras"]["targetNames"]
    assert [material["name"] for material in after.json["materials"]][-4:] == PARTS
    rest = after.points(nodes=[0])
    drops = (rest - after.points(nodes=[0], target=names.index("jawOpen")))[:, 1]
    at_lips = np.linalg.norm(rest - LIPS, axis=1) < 0.4
    assert drops[at_lips].min() < 0.3 and drops[at_lips].max() > 1.8


def test_a_vrm_lists_the_new_materials_and_binds_the_shapes(server):
    after = Rig(rig(server, skinned_glb(vrm=True))).json
    own = after["extensions"]["VRM"]
    assert [each["name"] for each in own["materialProperties"]] == [each["name"] for each in after["materials"]]
    assert "jawopen" in [group["name"].lower() for group in own["blendShapeMaster"]["blendShapeGroups"]]


def test_a_mesh_that_two_nodes_show_is_rigged_but_left_sealed(server):
    nodes = [{"mesh": 0}, {"mesh": 0, "translation": [0, -40, -40]}]
    primitive = {"attributes": {"POSITION": 0}, "indices": 1}
    file = build([POINTS, TRIANGLES.ravel()], nodes=nodes, meshes=[{"primitives": [primitive]}])
    after = json.loads(rig(server, file, sets="visemes", format="json"))
    assert len(after["vertices"]) == 2 * COUNT and after["report"]["mouth_state"] == "left_sealed"
    assert "more than one place" in str(after["report"]["warnings"])


def skinned_fbx(mirror):
    scene, neck = Scene(), neck_at(POINTS)
    model, corners = scene.model("Head"), TRIANGLES[:, ::mirror]
    edges = np.sort(np.c_[corners.ravel(), np.roll(corners, -1, axis=1).ravel()], axis=1)
    unique, first = np.unique(edges, axis=0, return_index=True)
    layers = [
        record("Edges", first),
        layer("UV", "ByPolygonVertex", UV=uvs_at(POINTS), UVIndex=corners.ravel()),
        layer("Color", "ByVertice", Colors=np.c_[uvs_at(POINTS), uvs_at(POINTS)]),
        layer("Normal", "ByPolygonVertex", Normals=np.tile([0.0, 0, 1], (corners.size, 1))),
        layer("Smoothing", "ByEdge", Smoothing=(POINTS[unique, 1].min(axis=1) < 5).astype(int)),
    ]
    geometry = scene.geometry(model, POINTS * (mirror, 1, 1), corners.tolist(), *layers)
    skin = scene.add("Deformer", "Deformer::", "Skin", parent=geometry)
    joints = [scene.model("neck", subtype="LimbNode")]
    joints += [scene.model("head", parent=joints[0], subtype="LimbNode")]
    for name, joint, weights in zip(("neck", "head"), joints, (neck, 1 - neck)):
        at, bind = np.flatnonzero(weights), affine(np.diag([mirror, 1.0, 1]))
        arrays = record("Indexes", at), record("Weights", weights[at]), record("Transform", bind)
        scene.link(joint, scene.add("Deformer", f"SubDeformer::{name}", "Cluster", *arrays, parent=skin))
    deltas = bulge_at(POINTS) * (mirror, 1, 1)
    deformer = scene.add("Deformer", "Deformer::face", "BlendShape", parent=geometry)
    scene.channel(deformer, "bulge", {50: deltas / 3, 100: deltas})
    scene.channel(deformer, "lift", {100: np.ones((COUNT, 3))})
    child(scene.objects[-2], "FullWeights")[1] = [np.full(COUNT, 100.0)]  # as Blender writes them
    scene.geometry(scene.model("Prop"), PROP, [[0, 1, 2]])
    return scene.records()


@pytest.mark.parametrize("syntax, mirror", [(binary, 1), (text, -1)])
def test_an_fbx_keeps_all_else_and_new_vertices_take_after_the_old(server, syntax, mirror):
    after = Fbx(rig(server, syntax(skinned_fbx(mirror))))
    after.check_counts()
    model, points = after.named("Model::Head"), after.points()
    [geometry] = after.below(model, "Geometry")
    assert [each[1][1] for each in after.below(model, "Material")] == [
        f"Material::{name}" for name in ["default", *PARTS]
    ]
    assert_close(points[:COUNT], POINTS, 1e-9)
    assert_close(points[-3:], PROP, 0)

    indices = array(geometry, "PolygonVertexIndex").astype(int)
    corners, ends = np.where(indices < 0, ~indices, indices), np.flatnonzero(indices < 0) + 1
    materials = np.repeat(array(child(geometry, "LayerElementMaterial"), "Materials"), np.diff(ends, prepend=0))
    on_skin, end = materials == 0, corners[materials == 0].max() + 1
    assert is_at_lips(points[COUNT:end])

    uvs = child(geometry, "LayerElementUV")
    assert_close(
        array(uvs, "UV", 2)[array(uvs, "UVIndex").astype(int)][on_skin], uvs_at(points[corners[on_skin]]), 1e-4
    )
    colours = array(child(geometry, "LayerElementColor"), "Colors", 4)
    assert_close(colours[:end, 2:], uvs_at(points[:end]), 1e-4)
    assert len(colours) == len(points) - 3 and (colours[end:] == 1).all()
    assert_close(np.linalg.norm(array(child(geometry, "LayerElementNormal"), "Normals", 3), axis=1), indices * 0 + 1)
    for step, share in enumerate([1 / 3, 1]):
        assert_close((after.points(shape="bulge", step=step) - points)[:end], share * bulge_at(points[:end]), 1e-3)

    assert len(array(after.named("SubDeformer::lift"), "FullWeights")) == len(points) - 3
    assert array(after.named("SubDeformer::bulge"), "FullWeights").tolist() == [50, 100]

    cluster, weights = after.named("SubDeformer::head"), np.zeros(len(points))
    weights[array(cluster, "Indexes").astype(int)] = array(cluster, "Weights")
    assert_close(weights[:end], 1 - neck_at(points[:end]), 1e-4)
    assert_close(weights[corners[materials > 1]], corners[materials > 1] * 0 + 1)

    # Each edge is listed once, and the hard ones are still those of the forehead.
    following = np.arange(1, len(corners) + 1)
    following[ends - 1] = np.r_[0, ends[:-1]]
    edges = np.sort(np.c_[corners, corners[following]], axis=1)
    listed = edges[array(geometry, "Edges").astype(int)]
    assert len(listed) == len(np.unique(listed, axis=0)) == len(np.unique(edges, axis=0))
    smooth = array(child(geometry, "LayerElementSmoothing"), "Smoothing")
    assert_close(smooth, points[listed, 1].min(axis=1) < 5, 0)


def faces_of(file):
    """For each face, its material, and its corners' vertices and UVs, none of which may come after it."""
    faces, counts, material = [], {b"v": 0, b"vt": 0}, None
    for keyword, *words in (line.split() for line in file.splitlines() if line.strip()):
        counts[keyword] = counts.get(keyword, 0) + 1
        material = words[0].decode() if keyword == b"usemtl" else material
        if keyword == b"f":
            cited = np.array([word.split(b"/")[:2] for word in words], int)
            known = [counts[b"v"], counts[b"vt"]]
            assert (cited <= known).all()
            faces.append((material, np.where(cited < 0, cited + known, cited - 1)))
    return faces


def test_the_objs_of_a_zip_keep_their_lines(server):
    lines = ["# kept", "mtllib head.mtl", "o head", *(f"v {x} {y} {z}" for x, y, z in POINTS)]
    lines += [*(f"vt {u} {v}" for u, v in uvs_at(POINTS)), "usemtl skin"]
    lines += ["f " + " ".join(f"{v - COUNT}/{v + 1}" for v in face) for face in TRIANGLES]
    lines += ["o prop", *(f"v {x} {y} {z}" for x, y, z in PROP), "usemtl wood", "f -3/1 -2/1 -1/1", "l -1 -2"]
    archive = zipfile.ZipFile(io.BytesIO(rig(server, "\r\n".join(lines).encode(), format="zip", sets="visemes")))
    file = archive.read("neutral.obj")
    assert file.startswith(b"# kept\r\nmtllib head.mtl\r\n") and file.count(b"\n") == file.count(b"\r\n")
    assert f"\nl {COUNT + 3} {COUNT + 2}\r".encode() in file

    points, faces = obj_rows(file, b"v"), faces_of(file)
    uvs = np.array([line.split()[1:] for line in file.splitlines() if line.startswith(b"vt")], float)
    assert_close(points[: COUNT + 3], np.vstack([POINTS, PROP]), 0)
    assert list(dict.fromkeys(material for material, _ in faces)) == ["skin", "wood", *PARTS]
    assert [cited[:, 0].tolist() for material, cited in faces if material == "wood"] == [list(range(COUNT, COUNT + 3))]
    skin = np.vstack([cited for material, cited in faces if material == "skin"])
    assert is_at_lips(points[skin[skin[:, 0] > COUNT, 0]])
    assert_close(uvs[skin[:, 1]], uvs_at(points[skin[:, 0]]), 1e-4)
    assert obj_rows(archive.read("viseme_aa.obj"), b"v").shape == points.shape


def test_json_carries_uvs_groups_and_shapes(server):
    groups = [{"name": "lower", "kind": "group", "first_face": 10, "face_count": len(TRIANGLES) - 20}]
    mesh = HEAD.json(uvs=uvs_at(POINTS), groups=groups, shapes=[{"name": "bulge", "deltas": bulge_at(POINTS)}])
    after = server.post("/v1/rig", {"mesh": mesh, "sets": "visemes"}).json()
    points, (own, lining, *_) = np.array(after["vertices"]), after["groups"]
    assert [group["name"] for group in after["groups"]] == ["lower", *PARTS]
    assert own["first_face"] + own["face_count"] == lining["first_face"] - 10
    skin, uvs = (np.concatenate(after[key][: lining["first_face"]]) for key in ("faces", "uv_indices"))
    assert is_at_lips(points[skin[skin >= COUNT]])
    assert_close(np.array(after["uvs"])[uvs], uvs_at(points[skin]), 1e-4)
    assert_close(np.array(after["shapes"][0]["deltas"])[skin], bulge_at(points[skin]), 1e-3)
