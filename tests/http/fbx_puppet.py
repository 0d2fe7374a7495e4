"""A small FBX with one of everything. Run as a program, this writes the fuzzer's seeds."""

import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from fbx_files import Fbx, Scene, binary, layer, properties, record, text

# A square tube of three rings, which stands on the origin.
TUBE = np.array([[x, y, z] for y in (0, 2, 4) for x, z in ((1, 1), (1, -1), (-1, -1), (-1, 1))], float)
QUADS = [[4 * r + k, 4 * r + (k + 1) % 4, 4 * r + 4 + (k + 1) % 4, 4 * r + 4 + k] for r in range(2) for k in range(4)]
HAT = np.array([[0, 0, 0], [0, 0, 1], [1, 0, 0.0]])
SMILE = (TUBE[:, 1:2] == 4) * np.array([0, 1.0, 0])
HALF_SMILE = (TUBE[:, 1:2] >= 2) * np.array([0, 0.25, 0])
BLINK = (TUBE[:, 1:2] == 0) * np.array([0, -0.5, 0])


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


PIXEL = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIB4B", 1, 1, 8, 2, 0, 0, 0))
PIXEL += chunk(b"IDAT", zlib.compress(b"\0\xff\x80\x40")) + chunk(b"IEND", b"")


def add_surface(scene, body):
    normals = layer("Normal", "ByVertice", Normals=TUBE * [1, 0, 1] / np.sqrt(2))
    uvs = layer("UV", "ByPolygonVertex", UV=TUBE[:, :2] / 4, UVIndex=np.ravel(QUADS))
    slots = layer("Material", "ByPolygon", Materials=np.repeat([1, 0], 4))
    skin = scene.add("Material", "Material::skin", "", parent=body)
    scene.add("Material", "Material::cloth", "", properties({"DiffuseColor": [0.5, 0.25, 1.0]}), parent=body)
    name = record("RelativeFilename", "maps\\skin.png")
    texture = scene.add("Texture", "Texture::", "", name, parent=skin, slot="DiffuseColor")
    scene.add("Video", "Video::", "Clip", name, record("Content", PIXEL), parent=texture)
    return scene.geometry(body, TUBE, QUADS, normals, uvs, slots, record("Unknown", 1, "kept"))


def add_skin(scene, geometry, joints):
    """Binds the joints where they stand now."""
    bound, skin, nodes = Fbx(binary(scene.records())), scene.add("Deformer", "Deformer::", "Skin", parent=geometry), []
    for joint, first, weights in zip(joints, (0, 4), ([1.0] * 4 + [0.5] * 4, [0.5] * 4 + [1.0] * 4)):
        world = bound.world(bound.objects[joint])
        arrays = {"Indexes": np.arange(8) + first, "Weights": np.array(weights)}
        arrays |= {"Transform": np.linalg.inv(world).T, "TransformLink": world.T}
        scene.link(
            joint, scene.add("Deformer", "SubDeformer::", "Cluster", *map(record, arrays, arrays.values()), parent=skin)
        )
        nodes.append(record("PoseNode", children=[record("Node", joint), record("Matrix", world.T)]))
    scene.add("Pose", "Pose::", "BindPose", *nodes)


def puppet(bend=0, **settings):
    """A skinned body with two shapes and a take, and a hat on its head. It may rest bent from its bind pose."""
    scene = Scene(**settings)
    body = scene.model("body")
    geometry = add_surface(scene, body)
    hips = scene.model("hips", {"Lcl Translation": [0, 1.0, 0], "PreRotation": [0, 0, 90.0]}, subtype="LimbNode")
    head = scene.model("head", {"Lcl Translation": [2.0, 0, 0]}, hips, "LimbNode")
    add_skin(scene, geometry, [hips, head])
    scene.objects[head - 2**60][2] = [properties({"Lcl Translation": [2.0, 0, 0], "Lcl Rotation": [0, 0, float(bend)]})]
    scene.geometry(scene.model("hat", {"Lcl Translation": [2.0, 0, 0]}, head), HAT, [[0, 1, 2]])

    deformer = scene.add("Deformer", "Deformer::face", "BlendShape", parent=geometry)
    smile = scene.channel(deformer, "face.smile", {50: HALF_SMILE, 100: SMILE})
    blink = scene.channel(deformer, "face.blink", {100: BLINK})
    take = scene.add("AnimationLayer", "AnimLayer::", "", parent=scene.add("AnimationStack", "AnimStack::walk", ""))
    scene.curves(take, hips, "Lcl Translation", {"d|X": ([0, 2], [0, 6]), "d|Y": ([0, 1, 2], [1, 2, 1])})
    scene.curves(take, head, "Lcl Rotation", {"d|Y": ([0, 2], [0, 60])})
    scene.curves(take, smile, "DeformPercent", {"d|DeformPercent": ([0, 2], [0, 100])})
    scene.curves(take, blink, "DeformPercent", {"d|DeformPercent": ([0, 2], [50, 0])})
    return scene


def twins():
    """One geometry with a shape, shown by two models, of which the second is a mirror image."""
    scene = Scene()
    normals = layer("Normal", "AllSame", Normals=np.array([0, 1.0, 0]))
    geometry = scene.geometry(scene.model("left"), HAT, [[0, 1, 2]], normals)
    scene.link(geometry, scene.model("right", {"Lcl Translation": [-5.0, 0, 0], "Lcl Scaling": [-2.0, 1, 1]}))
    scene.channel(scene.add("Deformer", "Deformer::face", "BlendShape", parent=geometry), "wide", {100: HAT})
    return scene


if __name__ == "__main__":
    seeds = {"puppet.fbx": binary(puppet(30).records()), "twins_text.fbx": text(twins().records())}
    seeds |= {"puppet_text.fbx": text(puppet().records()), "twins.fbx": binary(twins().records(), 7500, ">")}
    for name, content in (seeds | {"bad_version.fbx": binary([], 6100)}).items():
        (Path(sys.argv[1]) / name).write_bytes(content)
