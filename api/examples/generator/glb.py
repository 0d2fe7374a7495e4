"""Writes skinned meshes as a GLB, with a short animation."""

from __future__ import annotations

import json
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .sculpt import Floats
from .topology import Indices

Json = dict[str, Any]

COMPONENTS = {"u1": 5121, "u2": 5123, "f4": 5126}
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
VERTICES, INDICES = 34962, 34963

HAIR, WHITE = (0.12, 0.07, 0.04), (0.9, 0.9, 0.86)
COLOURS = {"skin": (0.8, 0.55, 0.42), "tongue": (0.7, 0.2, 0.22), "shirt": (0.1, 0.3, 0.55)}
COLOURS |= {"trousers": (0.15, 0.16, 0.2), "glasses": (0.5, 0.05, 0.05)}
COLOURS |= dict.fromkeys(("hair", "beard", "brows", "lashes"), HAIR)

# The animation goes from rest to these and back: (axis, degrees) of a turn, and metres of a shift.
TURNS = {"head": (1, 25), "jaw": (0, 10), "eye_left": (1, 15), "eye_right": (1, 15), "forearm_left": (2, 60)}
SHIFTS = {"hips": (0, -0.03, 0), "jaw": (0, 0, 0.003)}


@dataclass(frozen=True)
class Mesh:
    points: Floats
    normals: Floats
    triangles: Indices
    weights: Floats  # a column for each joint
    targets: dict[str, Floats]


@dataclass(frozen=True)
class Joint:
    name: str
    parent: str | None
    place: Floats  # in the world, at rest


class _Data:
    def __init__(self) -> None:
        self.bytes = bytearray()
        self.views: list[Json] = []
        self.accessors: list[Json] = []

    def add(self, values: ArrayLike, component: str = "f4", target: int | None = None) -> int:
        """Returns the index of an accessor with an element for each row."""
        rows = np.asarray(values).astype(f"<{component}")
        rows = rows.reshape(len(rows), -1)
        view = {"buffer": 0, "byteOffset": len(self.bytes), "byteLength": rows.nbytes}
        self.views.append(view | ({"target": target} if target else {}))
        self.bytes += rows.tobytes() + bytes(-rows.nbytes % 4)
        layout = {"componentType": COMPONENTS[component], "count": len(rows), "type": TYPES[rows.shape[1]]}
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        self.accessors.append({"bufferView": len(self.views) - 1, **layout, **bounds})
        return len(self.accessors) - 1


def _mesh(data: _Data, name: str, mesh: Mesh, material: int) -> Json:
    joints = np.argsort(-mesh.weights, axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(mesh.weights, joints, axis=1).astype(np.float32)
    attributes = {
        "POSITION": data.add(mesh.points, target=VERTICES),
        "NORMAL": data.add(mesh.normals, target=VERTICES),
        "JOINTS_0": data.add(joints * (weights > 0), "u1", VERTICES),
        "WEIGHTS_0": data.add(weights, target=VERTICES),
    }
    indices = data.add(mesh.triangles.ravel(), "u2", INDICES)
    primitive: Json = {"attributes": attributes, "indices": indices, "material": material}
    if not mesh.targets:
        return {"name": name, "primitives": [primitive]}
    primitive["targets"] = [{"POSITION": data.add(shape, target=VERTICES)} for shape in mesh.targets.values()]
    return {"name": name, "primitives": [primitive], "extras": {"targetNames": list(mesh.targets)}}


def _animation(data: _Data, nodes: list[Json]) -> Json:
    times, swing = data.add([0, 0.5, 1]), np.array([0, 1, 0])
    samplers: list[Json] = []
    channels = []
    for index, node in enumerate(nodes):
        keys = {}
        if node["name"] in TURNS:
            axis, degrees = TURNS[node["name"]]
            half = np.radians(degrees) / 2 * swing
            keys["rotation"] = np.column_stack([np.outer(np.sin(half), np.eye(3)[axis]), np.cos(half)])
        if node["name"] in SHIFTS:
            keys["translation"] = node["translation"] + np.outer(swing, SHIFTS[node["name"]])
        for path, values in keys.items():
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": path}})
            samplers.append({"input": times, "output": data.add(values)})
    return {"name": "greeting", "samplers": samplers, "channels": channels}


def character_glb(meshes: dict[str, Mesh], joints: list[Joint]) -> bytes:
    """The joints are the first nodes, and a node for each mesh follows."""
    data = _Data()
    places = {joint.name: joint.place for joint in joints}
    nodes: list[Json] = []
    for joint in joints:
        offset = joint.place - (places[joint.parent] if joint.parent else 0)
        children = [index for index, child in enumerate(joints) if child.parent == joint.name]
        nodes.append(
            {"name": joint.name, "translation": offset.tolist()} | ({"children": children} if children else {})
        )
    inverse_binds = np.tile(np.eye(4), (len(joints), 1, 1))
    inverse_binds[:, 3, :3] = [-joint.place for joint in joints]

    surfaces = [{"baseColorFactor": [*COLOURS.get(name, WHITE), 1], "metallicFactor": 0} for name in meshes]
    document = {
        "asset": {"version": "2.0", "generator": "facewarp's sample generator"},
        "scene": 0,
        "scenes": [{"nodes": [0, *range(len(joints), len(joints) + len(meshes))]}],
        "nodes": nodes + [{"name": name, "mesh": index, "skin": 0} for index, name in enumerate(meshes)],
        "skins": [{"joints": list(range(len(joints))), "skeleton": 0, "inverseBindMatrices": data.add(inverse_binds)}],
        "meshes": [_mesh(data, name, mesh, index) for index, (name, mesh) in enumerate(meshes.items())],
        "materials": [
            {"name": name, "pbrMetallicRoughness": surface, "doubleSided": True}
            for name, surface in zip(meshes, surfaces)
        ],
        "animations": [_animation(data, nodes)],
        "accessors": data.accessors,
        "bufferViews": data.views,
        "buffers": [{"byteLength": len(data.bytes)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data.bytes), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(data.bytes), b"BIN\0") + data.bytes
