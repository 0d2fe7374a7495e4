"""Builds and reads small GLB files, independently of the server."""

import json
import struct

import numpy as np

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def build(arrays, **members):
    """One accessor for each array: floats, or indices if it holds integers."""
    data, views, accessors = b"", [], []
    for array in arrays:
        component = 5125 if array.dtype.kind == "i" else 5126
        rows = array.astype(TYPES[component]).reshape(len(array), -1)
        kind = next(name for name, width in WIDTHS.items() if width == rows.shape[1])
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        accessors.append(
            {"bufferView": len(views), "componentType": component, "count": len(rows), "type": kind, **bounds}
        )
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": rows.nbytes})
        data += rows.tobytes()
    members |= {"accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(data)}]}
    text = json.dumps({"asset": {"version": "2.0"}, **members}).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(data), b"BIN") + data


class Glb:
    def __init__(self, file):
        end = 20 + struct.unpack_from("<I", file, 12)[0]
        self.json, self.data = json.loads(file[20:end]), file[end + 8 :]

    def rows(self, owner, component, count, width):
        start = self.json["bufferViews"][owner["bufferView"]].get("byteOffset", 0) + owner.get("byteOffset", 0)
        return np.frombuffer(self.data, TYPES[component], count * width, start).reshape(count, width).copy()

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        component, count, width = accessor["componentType"], accessor["count"], WIDTHS[accessor["type"]]
        values = self.rows(accessor, component, count, width) if "bufferView" in accessor else np.zeros((count, width))
        if sparse := accessor.get("sparse"):
            at = self.rows(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1).ravel()
            values[at] = self.rows(sparse["values"], component, sparse["count"], width)
        return values
