"""Builds and reads small GLB files, independently of the server."""

import json
import struct

import numpy as np

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def build(arrays, accessor_members=None, **members):
    """One accessor for each array. Doubles become floats and long integers indices; other types stay."""
    data, views, accessors = b"", [], []
    for index, array in enumerate(arrays):
        stored = {"float64": "<f4", "int64": "<u4"}.get(array.dtype.name, array.dtype)
        component = next(code for code, name in TYPES.items() if np.dtype(name) == stored)
        rows = array.astype(stored).reshape(len(array), -1)
        kind = next(name for name, width in WIDTHS.items() if width == rows.shape[1])
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        accessors.append({"bufferView": index, "componentType": component, "count": len(rows), "type": kind, **bounds})
        accessors[-1] |= (accessor_members or {}).get(index, {})
        stride = {}
        if kind != "SCALAR" and rows[0].nbytes % 4:
            rows = np.pad(rows, [(0, 0), (0, 4 - rows.shape[1])])
            stride = {"byteStride": rows[0].nbytes}
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": rows.nbytes, **stride})
        data += rows.tobytes() + bytes(-rows.nbytes % 4)
    members |= {"accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(data)}]}
    return pack({"asset": {"version": "2.0"}, **members}, data)


def pack(document, data):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(data), b"BIN") + data


class Glb:
    def __init__(self, file):
        end = 20 + struct.unpack_from("<I", file, 12)[0]
        self.json, self.data = json.loads(file[20:end]), file[end + 8 :]

    def rows(self, owner, component, count, width):
        view, size = self.json["bufferViews"][owner["bufferView"]], np.dtype(TYPES[component]).itemsize
        start = view.get("byteOffset", 0) + owner.get("byteOffset", 0)
        strides = view.get("byteStride", size * width), size
        return np.ndarray((count, width), TYPES[component], self.data, start, strides).copy()

    def attribute(self, name, mesh=0):
        return self.accessor(self.json["meshes"][mesh]["primitives"][0]["attributes"][name])

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        component, count, width = accessor["componentType"], accessor["count"], WIDTHS[accessor["type"]]
        values = self.rows(accessor, component, count, width) if "bufferView" in accessor else np.zeros((count, width))
        if sparse := accessor.get("sparse"):
            at = self.rows(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1).ravel()
            values[at] = self.rows(sparse["values"], component, sparse["count"], width)
        return values
