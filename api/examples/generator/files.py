"""The text of each sample file."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping

import numpy as np

from .expressions import EXPRESSIONS
from .features import build_head
from .sculpt import Design, Floats, bearings
from .topology import Head

DECIMALS = 3
HEADER = "# A procedural sample head from facewarp. Centimetres, +y up, facing +z."
PART_TILE = 0.2  # Each loose part has a square this wide along the bottom of the texture.

HEAD = Design()
OTHER_HEAD = Design(
    spacing=1.47,
    skull_width=7.1,
    jaw_width=6.6,
    chin_width=3.2,
    neck_radius=4.8,
    nose_size=1.28,
    eye_x=2.95,
    eye_radius=1.55,
    mouth_half_width=2.65,
    lip_height=0.62,
    ear_size=1.22,
    face_length=1.22,
    crown_height=0.88,
)


def _rounded(values: Floats) -> Floats:
    return values.round(DECIMALS) + 0.0  # The sum turns -0 into 0.


def _rows(keyword: str, values: Floats) -> list[str]:
    return [" ".join([keyword, *(f"{v:.{DECIMALS}f}" for v in row)]) for row in _rounded(values)]


def _texture_coordinates(head: Head) -> Floats:
    """The skin by longitude and latitude, and the loose parts as seen from the front."""
    azimuth, elevation = bearings(head.points)
    uv = np.column_stack([(azimuth + 180 - 1e-6) % 360 / 360, np.interp(elevation, (-80, 90), (PART_TILE, 1))])
    for tile, group in enumerate(name for name in head.groups if name != "skin"):
        flat = head.points[head.members(group), :2]
        inside = 0.05 + 0.9 * (flat - flat.min(axis=0)) / np.ptp(flat, axis=0)
        uv[head.members(group)] = PART_TILE * (inside + (tile, 0))
    return uv


def textured_obj(head: Head) -> str:
    points, uv = head.design.stretch(head.points), _texture_coordinates(head)
    seam: dict[int, int] = {}  # A vertex at u = 1 has a second coordinate at u = 0.
    lines = []
    for group, faces in head.groups.items():
        lines.append(f"g {group}")
        for face in faces:
            wraps = np.ptp(uv[list(face), 0]) > 0.75
            texture = [seam.setdefault(v, len(uv) + len(seam)) if wraps and uv[v, 0] > 0.999 else v for v in face]
            lines.append("f " + " ".join(f"{v + 1}/{t + 1}/{v + 1}" for v, t in zip(face, texture)))
    uv = np.vstack([uv, uv[list(seam)] * (0, 1)])
    attributes = _rows("v", points) + _rows("vt", uv) + _rows("vn", head.normals(points))
    return "\n".join([HEADER, *attributes, *lines, ""])


def plain_obj(head: Head, points: Floats) -> str:
    faces = ["f " + " ".join(str(v + 1) for v in face) for group in head.groups.values() for face in group]
    return "\n".join([HEADER, *_rows("v", points), *faces, ""])


def _json_list(items: Iterable[Mapping[str, object]]) -> str:
    return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in items) + "\n]\n"


def sample_files() -> dict[str, str]:
    """Maps the name of each file in ../meshes to its content."""
    head = build_head(HEAD)
    files = {}
    for stem, each in (("head", head), ("other_head", build_head(OTHER_HEAD))):
        files[f"{stem}.obj"] = textured_obj(each)
        files[f"{stem}.landmarks.json"] = _json_list({"name": n, "vertex": v} for n, v in each.landmarks.items())
    shapes = {name: HEAD.stretch(head.points + motion(head)) for name, motion in EXPRESSIONS.items()}
    files |= {f"{name}.obj": plain_obj(head, points) for name, points in shapes.items()}
    smile = _rounded(shapes["smile"] - HEAD.stretch(head.points))
    files["smile.landmarks.json"] = _json_list(
        {"name": name, "vertex": v, "displacement": smile[v].tolist()} for name, v in head.landmarks.items()
    )
    return files
