"""Builds, reads and poses FBX files, independently of the server.

A record is [name, values, children]. An int is stored in 32 bits unless it is an Id, and arrays are NumPy's.
"""

import base64
import re
import struct
import zlib
from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation

SCALARS = {"C": "<B", "Y": "<h", "I": "<i", "L": "<q", "F": "<f", "D": "<d"}
ARRAYS = {"b": "u1", "i": "<i4", "l": "<i8", "f": "<f4", "d": "<f8"}
TICKS = 46186158000
END_MARK = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")


class Id(int):
    pass


def record(name, *values, children=()):
    return [name, list(values), list(children)]


def properties(members):
    rows = [record("P", name, "", "", "", *np.ravel(value).tolist()) for name, value in members.items()]
    return record("Properties70", children=rows)


def binary_value(value, order):
    if isinstance(value, np.ndarray):
        code = {"int64": "i", "uint64": "l", "float32": "f", "float64": "d"}[value.dtype.name]
        data = value.astype(order + ARRAYS[code][1:]).tobytes()
        is_packed = len(data) > 64
        data = zlib.compress(data) if is_packed else data
        return code.encode() + struct.pack(order + "III", value.size, is_packed, len(data)) + data
    if isinstance(value, str | bytes):
        data = "\0\1".join(value.split("::", 1)[::-1]).encode() if isinstance(value, str) else value
        return (b"S" if isinstance(value, str) else b"R") + struct.pack(order + "I", len(data)) + data
    code = "L" if isinstance(value, Id) else "I" if isinstance(value, int) else "D"
    return code.encode() + struct.pack(order + SCALARS[code][1], value)


def binary(records, version=7400, order="<"):
    header = struct.Struct(order + ("QQQB" if version >= 7500 else "IIIB"))

    def pack(siblings, start):
        out = b""
        for name, values, children in siblings:
            data = b"".join(binary_value(value, order) for value in values)
            at = start + len(out) + header.size + len(name) + len(data)
            nested = pack(children, at) if children else b""
            out += header.pack(at + len(nested), len(values), len(data), len(name)) + name.encode() + data + nested
        return out + bytes(header.size)

    return b"Kaydara FBX Binary  \0\x1a" + struct.pack(order + "?I", order == ">", version) + pack(records, 27)


def text_value(value):
    if isinstance(value, np.ndarray):
        return f"*{value.size} {{\na: {','.join(map(repr, value.ravel().tolist()))}\n}}"
    if isinstance(value, bytes):
        return f',\n "{base64.b64encode(value).decode()}"'
    return '"' + value.replace('"', "&quot;") + '"' if isinstance(value, str) else repr(value)


def text(records):
    def lines(siblings):
        for name, values, children in siblings:
            yield f"{name}: {', '.join(map(text_value, values))}{' {' * bool(children)}\n"
            yield from [*lines(children), "}\n"] if children else []

    return ("; FBX 7.4.0 project file\n" + "".join(lines(records))).encode()


def parse_binary(file):
    """The records, and where the footer starts."""
    header = struct.Struct("<QQQB" if struct.unpack_from("<I", file, 23)[0] >= 7500 else "<IIIB")

    def value(at):
        code = chr(file[at])
        if code in SCALARS:
            return struct.unpack_from(SCALARS[code], file, at + 1)[0], at + 1 + struct.calcsize(SCALARS[code])
        if code in "SR":
            data = file[at + 5 : at + 5 + struct.unpack_from("<I", file, at + 1)[0]]
            return data if code == "R" else "::".join(data.decode().split("\0\1")[::-1]), at + 5 + len(data)
        count, is_packed, size = struct.unpack_from("<III", file, at + 1)
        data = file[at + 13 : at + 13 + size]
        return np.frombuffer(zlib.decompress(data) if is_packed else data, ARRAYS[code]).reshape(count), at + 13 + size

    def siblings(at):
        found = []
        while True:
            end, count, size, length = header.unpack_from(file, at)
            at += header.size
            if end == 0:
                return found, at
            name, values, start = file[at : at + length].decode(), [], at + length
            at = start
            for _ in range(count):
                item, at = value(at)
                values.append(item)
            assert at == start + size
            children, at = siblings(at) if at < end else ([], at)
            assert at == end
            found.append([name, values, children])

    return siblings(27)


def parse_text(file):
    stack = [[]]
    for token in re.findall(r';[^\n]*|"[^"]*"|\*\d+ \{[^}]*\}|[{}]|[^\s,{}"]+', file.decode("utf-8-sig")):
        if token == "{":
            stack.append(stack[-1][-1][2])
        elif token == "}":
            stack.pop()
        elif token[0] == "*":
            numbers = np.array(re.findall(r"[^\s,}]+", token.partition("a:")[2]), float)
            stack[-1][-1][1].append(numbers.reshape(int(token[1:].split()[0])))
        elif token[0] == '"':
            stack[-1][-1][1].append(token[1:-1].replace("&quot;", '"'))
        elif token[0] != ";" and token[-1] == ":":
            stack[-1].append(record(token[:-1]))
        elif token[0] != ";":
            stack[-1][-1][1].append(
                token if token.isalpha() else int(token) if token.lstrip("-").isdigit() else float(token)
            )
    return stack[0]


def child(owner, name):
    return next((each for each in owner[2] if each[0] == name), record(name))


def array(owner, name, width=1):
    values = child(owner, name)[1]
    return np.reshape(values[0] if values else [], (-1, width) if width > 1 else -1)


def matrix(owner, name):
    return array(owner, name, 4).T


def get(owner, name, absent=None):
    found = [row[1][4:] for row in child(owner, "Properties70")[2] if row[1][0] == name]
    return np.squeeze(found[0]) if found else absent


def affine(linear=None, shift=(0, 0, 0)):
    return np.block([[np.eye(3) if linear is None else linear, np.reshape(shift, (3, 1))], [0, 0, 0, 1]])


def turn(degrees, order="xyz"):
    return affine(Rotation.from_euler(order, [degrees["xyz".index(axis)] for axis in order], degrees=True).as_matrix())


class Fbx:
    def __init__(self, file):
        self.root = record("", children=parse_binary(file)[0] if file.startswith(b"Kaydara") else parse_text(file))
        self.objects = {each[1][0]: each for each in child(self.root, "Objects")[2]}
        self.links = [(each[1][1], each[1][2], "".join(each[1][3:])) for each in child(self.root, "Connections")[2]]

    def all(self, kind):
        return [each for each in self.objects.values() if kind in (each[0], each[1][2])]

    def named(self, name):
        [found] = [each for each in self.objects.values() if each[1][1] == name]
        return found

    def below(self, parent, kind, slot=None):
        linked = [self.objects[a] for a, b, name in self.links if b == parent[1][0] and slot in (None, name)]
        return [each for each in linked if kind in (each[0], each[1][2])]

    def check_counts(self):
        """What Autodesk's reader asks for."""
        definitions = child(self.root, "Definitions")
        stated = {each[1][0]: child(each, "Count")[1][0] for each in definitions[2] if each[0] == "ObjectType"}
        found = Counter(["GlobalSettings", *(each[0] for each in child(self.root, "Objects")[2])])
        assert +Counter(stated) == found and child(definitions, "Count")[1] == [found.total()]
        assert len(self.objects) == found.total() - 1
        assert all(a in self.objects and (b in self.objects or b == 0) for a, b, _ in self.links)

    def value(self, model, name, absent, time):
        """A vector of a model, at rest or at a time of its curves."""
        value = np.array(get(model, name, absent), float)
        for node in self.below(model, "AnimationCurveNode", name) if time is not None else []:
            for k, axis in enumerate(["d|X", "d|Y", "d|Z"]):
                value[k] = get(node, axis, value[k])
                for curve in self.below(node, "AnimationCurve", axis):
                    value[k] = np.interp(time * TICKS, array(curve, "KeyTime"), array(curve, "KeyValueFloat"))
        return value

    def world(self, model, time=None):
        """By the formula in the FBX SDK's manual, for models that inherit as matrices do."""

        def vector(name, absent=(0, 0, 0)):
            return self.value(model, name, absent, time)

        def shift(name):
            return affine(shift=vector(name))

        order = ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"][int(get(model, "RotationOrder", 0))]
        factors = [shift("Lcl Translation"), shift("RotationOffset"), shift("RotationPivot")]
        factors += [turn(vector("PreRotation")), turn(vector("Lcl Rotation"), order), turn(vector("PostRotation")).T]
        factors += [np.linalg.inv(shift("RotationPivot")), shift("ScalingOffset"), shift("ScalingPivot")]
        factors += [affine(np.diag(vector("Lcl Scaling", (1, 1, 1)))), np.linalg.inv(shift("ScalingPivot"))]
        parents = [each for each in self.all("Model") if any(model is one for one in self.below(each, "Model"))]
        return np.linalg.multi_dot([*(self.world(each, time) for each in parents), *factors])

    def channels(self, geometry):
        found = [each for deformer in self.below(geometry, "BlendShape") for each in self.below(deformer, "Deformer")]
        return {re.sub(r"^SubDeformer::(face\.)?", "", each[1][1]): each for each in found}

    def points(self, time=None, shape=None, step=-1):
        """All vertices in the world; with `shape`, that step of its channel is on."""
        parts = []
        for model in self.all("Model"):
            for geometry in self.below(model, "Geometry"):
                points = array(geometry, "Vertices", 3).copy()
                if channel := self.channels(geometry).get(shape):
                    target = self.below(channel, "Shape")[step]
                    points[array(target, "Indexes").astype(int)] += array(target, "Vertices", 3)
                points = points * get(model, "GeometricScaling", 1)
                points = points @ turn(get(model, "GeometricRotation", (0, 0, 0)))[:3, :3].T
                points = np.c_[points + get(model, "GeometricTranslation", 0), np.ones(len(points))]
                skinned = np.zeros_like(points)
                for cluster in [each for skin in self.below(geometry, "Skin") for each in self.below(skin, "Cluster")]:
                    at, carry = array(cluster, "Indexes").astype(int), self.world(self.below(cluster, "Model")[0], time)
                    skinned[at] += array(cluster, "Weights")[:, None] * (
                        points[at] @ (carry @ matrix(cluster, "Transform")).T
                    )
                skinned = np.where(skinned[:, 3:] > 0, skinned, points @ self.world(model, time).T)
                parts.append(skinned[:, :3] / skinned[:, 3:])
        return np.vstack(parts)


class Scene:
    """Collects objects and connections."""

    def __init__(self, **settings):
        self.settings, self.objects, self.links = settings, [], []

    def add(self, kind, name, subtype, *children, parent=None, slot=None):
        own = Id(2**60 + len(self.objects))
        self.objects.append(record(kind, own, name, subtype, children=children))
        if parent is not None:
            self.link(own, parent, slot)
        return own

    def link(self, own, parent, slot=None):
        self.links.append(record("C", "OP", own, Id(parent), slot) if slot else record("C", "OO", own, Id(parent)))

    def model(self, name, members=(), parent=0, subtype="Mesh"):
        return self.add("Model", f"Model::{name}", subtype, properties(dict(members)), parent=parent)

    def geometry(self, model, points, faces, *layers):
        indices = np.array([index for face in faces for index in [*face[:-1], ~face[-1]]], int)
        arrays = record("Vertices", np.array(points, float)), record("PolygonVertexIndex", indices)
        return self.add("Geometry", "Geometry::", "Mesh", *arrays, *layers, parent=model)

    def channel(self, deformer, name, steps):
        """`steps` has the deltas of all vertices for each weight."""
        weights = record("FullWeights", np.array(list(steps), float))
        channel = self.add("Deformer", f"SubDeformer::{name}", "BlendShapeChannel", weights, parent=deformer)
        for weight, deltas in steps.items():
            at = np.flatnonzero(np.any(deltas, axis=1))[::-1]
            arrays = record("Indexes", at), record("Vertices", np.array(deltas, float)[at])
            self.add("Geometry", f"Geometry::step{weight}", "Shape", *arrays, parent=channel)
        return channel

    def curves(self, layer, owner, slot, keys):
        """`keys` has (seconds, values) for each of the node's properties."""
        node = self.add("AnimationCurveNode", "AnimCurveNode::", "", parent=owner, slot=slot)
        self.link(node, layer)
        for axis, (times, values) in keys.items():
            arrays = record("KeyTime", np.uint64(times) * np.uint64(TICKS)), record("KeyValueFloat", np.float32(values))
            self.add("AnimationCurve", "AnimCurve::", "", *arrays, parent=node, slot=axis)

    def records(self):
        counts = Counter(["GlobalSettings", *(each[0] for each in self.objects)])
        types = [record("ObjectType", kind, children=[record("Count", count)]) for kind, count in counts.items()]
        return [
            record("GlobalSettings", children=[properties(self.settings)]),
            record("Definitions", children=[record("Count", counts.total()), *types]),
            record("Objects", children=self.objects),
            record("Connections", children=self.links),
        ]


def layer(kind, mapping, **arrays):
    reference = "IndexToDirect" if len(arrays) > 1 else "Direct"
    children = [record("MappingInformationType", mapping), record("ReferenceInformationType", reference)]
    return record(f"LayerElement{kind}", 0, children=children + [record(*item) for item in arrays.items()])
