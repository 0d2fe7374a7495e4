"""PLY and STL as their specifications have them, and a request that returns a mesh."""

import json
import struct

import numpy as np
from meshes import shift

PLY_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
PLY_TYPES = {
    "char": "b",
    "uchar": "B",
    "short": "h",
    "ushort": "H",
    "int": "i",
    "uint": "I",
    "float": "f",
    "double": "d",
}
STL_FACET = np.dtype([("normal", "<f4", 3), ("vertices", "<f4", (3, 3)), ("attribute", "<u2")])


def send(server, mesh, by=(0, 0, 0), **fields):
    return server.multipart("/v1/deform", {"mesh": ("head", mesh), "request": {**shift(by), **fields}})


def tilt(server, mesh, **fields):
    """A quarter turn about x, which takes (x, y, z) to (x, -z, y)."""
    points = np.vstack([np.zeros(3), np.eye(3)])
    request = {"landmarks": points, "targets": points[:, [0, 2, 1]] * [1, -1, 1], "kernel": "linear", **fields}
    return server.multipart("/v1/deform", {"mesh": ("head", mesh), "request": request}).ok()


def warnings_of(reply, code="dropped_data"):
    warnings = json.loads(reply.ok().headers["Facewarp-Report"])["warnings"]
    return " ".join(warning["detail"] for warning in warnings if warning["code"] == code)


def write_ply(encoding, elements, comments=()):
    """`elements` maps a name to (property declarations, rows)."""
    header, body, order = ["ply", f"format {encoding} 1.0", *comments], b"", PLY_ORDERS[encoding]
    for name, (properties, rows) in elements.items():
        header += [f"element {name} {len(rows)}", *(f"property {text}" for text in properties)]
        for row in rows:
            values = []
            for words, value in zip(map(str.split, properties), row, strict=True):
                is_list = words[0] == "list"
                values += [(words[1], len(value)), *((words[2], v) for v in value)] if is_list else [(words[0], value)]
            if order:
                body += b"".join(struct.pack(order + PLY_TYPES[kind], value) for kind, value in values)
            else:
                body += " ".join(str(value) for _, value in values).encode() + b"\n"
    return "\n".join([*header, "end_header", ""]).encode() + body


def read_ply(data):
    """Maps each element's name to a dict of columns."""
    header, body = data.split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines()]
    order, elements = PLY_ORDERS[lines[1][1]], []
    for words in lines:
        if words[0] == "element":
            elements.append((words[1], int(words[2]), []))
        elif words[0] == "property":
            elements[-1][2].append(words[1:])
    rest = memoryview(body) if order else body.split()[::-1]

    def take(kind):
        nonlocal rest
        code = PLY_TYPES[kind]
        if not order:
            return (float if code in "fd" else int)(rest.pop())
        value, rest = struct.unpack_from(order + code, rest)[0], rest[struct.calcsize(code) :]
        return value

    found = {}
    for name, count, properties in elements:
        columns = found[name] = {words[-1]: [] for words in properties}
        for words in properties * count:
            value = [take(words[2]) for _ in range(take(words[1]))] if words[0] == "list" else take(words[0])
            columns[words[-1]].append(value)
    assert len(rest) == 0
    return found


def columns(element, names):
    return np.column_stack([element[name] for name in names.split()])


def read_binary_stl(data):
    facets = np.frombuffer(data, STL_FACET, offset=84)
    assert struct.unpack_from("<I", data, 80) == (len(facets),)
    return facets
