"""Writes the generator's dressed character, with textures. Usage: character.py OUTPUT.glb [PART TO LEAVE OUT ...]"""

from __future__ import annotations

import json
import struct
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from generator.character import Character, build_character
from generator.glb import character_glb
from generator.sculpt import Floats

SIDE = 512  # of each texture, in texels
U, V = np.meshgrid(*2 * [(np.arange(SIDE) + 0.5) / SIDE])

SKIN, CHEEK, LIP, LID = (226, 172, 140), (224, 146, 124), (186, 98, 94), (196, 138, 116)
BROW = (84, 58, 44)
SCLERA, IRIS, IRIS_EDGE, PUPIL = (244, 241, 236), (84, 140, 118), (34, 62, 58), (14, 14, 16)
STRIPES = (32, 96, 120), (232, 228, 216)
STRIPE_PERIOD = 0.05  # metres


def painted(image: Floats, colour: tuple[int, int, int], reach: Floats, softness: float) -> Floats:
    """Lays a colour on where `reach` is under 1."""
    cover = ((1 - reach) / softness).clip(0, 1)[..., None]
    return np.asarray(image + (np.array(colour) - image) * cover * cover * (3 - 2 * cover))


def skin(character: Character) -> tuple[Floats, Floats]:
    """Both halves share the texture, which runs from the nose round to the nape. The body takes its lowest row."""
    marks = {name: character.points[vertex] for name, vertex in character.landmarks.items()}
    top, bottom = marks["forehead"][1], marks["chin"][1] - 0.02

    def unwrapped(points: Floats) -> Floats:
        x, y, z = points.T
        return np.stack([np.sqrt(np.arctan2(np.abs(x), z) / np.pi), (top - y) / (top - bottom)], axis=-1).clip(0, 1)

    def oval(centre: Floats, width: float, height: float) -> Floats:
        return np.asarray(np.hypot((U**2 - centre[0] ** 2) / width, (V - centre[1]) / height))

    at = {name: unwrapped(point) for name, point in marks.items()}
    upper, lower = at["lip_upper_outer"], at["lip_lower_outer"]
    image = np.full((SIDE, SIDE, 3), SKIN, float)
    image = painted(image, CHEEK, oval(at["cheek_left"], 0.13, 0.16), 1)
    image = painted(image, LID, oval(at["lid_upper_left"], 0.09, 0.07), 1)
    # A brow is an arc that thins outward.
    (inner, _), (outer, _) = at["eye_inner_left"] ** 2, at["eye_outer_left"] ** 2
    along = (U**2 - 0.75 * inner) / (1.16 * outer - 0.75 * inner)
    arc = at["brow_middle_left"][1] + 0.016 + 0.1 * (along - 0.52) ** 2
    image = painted(image, BROW, ((V - arc) / (0.025 - 0.016 * along.clip(0, 1))) ** 2 + (2 * along - 1) ** 8, 0.7)
    lips = oval((upper + lower) / 2, 1.08 * at["mouth_corner_left"][0] ** 2, 0.58 * (lower[1] - upper[1]))
    return unwrapped(character.meshes["skin"].points), painted(image, LIP, lips, 0.25)


def eye(points: Floats) -> tuple[Floats, Floats]:
    """As seen from the front. The back of the ball takes the white at the edge."""
    outward = (points - (points.min(axis=0) + points.max(axis=0)) / 2) / (np.ptp(points, axis=0) / 2)
    is_back = (outward[:, 2:] < 0) & (np.linalg.norm(outward, axis=1)[:, None] > 0.9)  # and not the pupil's pit
    flat = outward[:, :2] / np.where(is_back, np.linalg.norm(outward[:, :2], axis=1)[:, None] + 1e-9, 1)
    radius = 2 * np.hypot(U - 0.5, V - 0.5)
    image = np.full((SIDE, SIDE, 3), SCLERA, float)
    for colour, reach, softness in ((IRIS_EDGE, 0.48, 0.06), (IRIS, 0.44, 0.35), (PUPIL, 0.2, 0.12)):
        image = painted(image, colour, radius / reach, softness)
    return 0.5 + 0.49 * flat, image


def shirt(points: Floats) -> tuple[Floats, Floats]:
    image = painted(np.full((SIDE, SIDE, 3), STRIPES[0], float), STRIPES[1], np.abs(V - 0.5) / 0.15, 0.1)
    return points[:, :2] / STRIPE_PERIOD, image


def png(image: Floats) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + row.tobytes() for row in image.round().astype(np.uint8))
    header = struct.pack(">IIBBBBB", SIDE, SIDE, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def textured_glb(character: Character, left_out: list[str]) -> bytes:
    glb = character_glb(
        {name: mesh for name, mesh in character.meshes.items() if name not in left_out}, character.joints
    )
    (length,) = struct.unpack_from("<I", glb, 12)
    document, data = json.loads(glb[20 : 20 + length]), bytearray(glb[28 + length :])

    def add(kind: str, item: dict[str, Any]) -> int:
        document.setdefault(kind, []).append(item)
        return len(document[kind]) - 1

    def view(content: bytes, **members: int) -> int:
        index = add("bufferViews", {"buffer": 0, "byteOffset": len(data), "byteLength": len(content), **members})
        data.extend(content + bytes(-len(content) % 4))
        return index

    textures = {"skin": skin(character), "shirt": shirt(character.meshes["shirt"].points)}
    textures |= {name: eye(character.meshes[name].points) for name in ("eye_left", "eye_right")}
    for mesh in document["meshes"]:
        if mesh["name"] not in textures:
            continue
        (uvs, image), primitive = textures[mesh["name"]], mesh["primitives"][0]
        layout = {"componentType": 5126, "count": len(uvs), "type": "VEC2"}
        stored = view(uvs.astype("<f4").tobytes(), target=34962)
        primitive["attributes"]["TEXCOORD_0"] = add("accessors", {"bufferView": stored, **layout})
        source = add("images", {"bufferView": view(png(image)), "mimeType": "image/png"})
        surface = {"baseColorTexture": {"index": add("textures", {"source": source})}, "metallicFactor": 0}
        document["materials"][primitive["material"]]["pbrMetallicRoughness"] = surface

    document["buffers"] = [{"byteLength": len(data)}]
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(data), b"BIN\0") + data


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(textured_glb(build_character(), sys.argv[2:]))
