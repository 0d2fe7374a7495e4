"""Prints the template as the C source of what src/rig/template_data.h declares."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..sculpt import Floats
from ..topology import Indices
from .head import build_head
from .shapes import build_shapes

STEPS_PER_CENTIMETRE = 2000


def _steps(lengths: Floats) -> Indices:
    return np.rint(lengths * STEPS_PER_CENTIMETRE).astype(np.int64)


def _array(kind: str, rows: ArrayLike) -> str:
    """A compound literal. The compiler refuses a number that is too large for its type."""
    return f"(const {kind}[])" + str(np.asarray(rows).tolist()).replace("[", "{").replace("]", "}")


def c_source() -> str:
    mesh, landmarks = build_head()
    faces = [face for group in mesh.groups.values() for face in group]
    firsts = np.cumsum([0, *map(len, mesh.groups.values())])
    groups = [f'{{"{name}", FW_GROUP_PLAIN, {a}, {b - a}}}' for name, a, b in zip(mesh.groups, firsts, firsts[1:])]
    shapes = []
    for name, motion in build_shapes(mesh).items():
        moved = np.flatnonzero(_steps(motion).any(axis=1))
        arrays = _array("uint16_t", moved), _array("fw_template_steps", _steps(motion)[moved])
        shapes.append(f'{{"{name}", {len(moved)}, {arrays[0]}, {arrays[1]}}}')
    fields = {
        "metres_per_step": 0.01 / STEPS_PER_CENTIMETRE,
        "vertex_count": len(mesh.points),
        "face_count": len(faces),
        "group_count": len(groups),
        "shape_count": len(shapes),
        "positions": _array("fw_template_steps", _steps(mesh.points)),
        "face_starts": _array("uint16_t", np.cumsum([0, *map(len, faces)])),
        "corners": _array("uint16_t", np.concatenate(faces)),
        "landmarks": _array("uint16_t", landmarks),
        "groups": "(const fw_group[]){" + ",\n".join(groups) + "}",
        "shapes": "(const fw_template_shape[]){" + ",\n".join(shapes) + "}",
    }
    body = "".join(f".{name} = {value},\n" for name, value in fields.items())
    return f'#include "rig/template_data.h"\n\nconst fw_template_data FW_TEMPLATE_DATA = {{\n{body}}};'


if __name__ == "__main__":
    print(c_source())
