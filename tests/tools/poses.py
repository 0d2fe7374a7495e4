#!/usr/bin/env python3
"""Draws poses of the built-in template into a PNG.

    poses.py out.png jawOpen "mouthSmile 0.5*jawOpen" aa --yaw 0 45

A pose is a viseme, or a sum of shapes with weights. A name without its side stands for both sides.
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

import numpy as np
from render import CLAY, Floats, contact_sheet, render

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "api" / "examples"))

from generator.template.head import build_head  # noqa: E402
from generator.template.shapes import build_shapes  # noqa: E402

MESH, MARKS = build_head()
SHAPES = build_shapes(MESH)
TABLE = (ROOT / "src" / "rig" / "template_visemes.c").read_text()
VISEMES = {
    name: " ".join(f"{weight}*{shape}" for shape, weight in re.findall(r'"(\w+)", ([\d.]+)', parts))
    for name, parts in re.findall(r'\{"viseme_(\w+)", (.*?)\}\},', TABLE, re.DOTALL)
}
WHITE, PINK = (1.0, 1.0, 0.97), (0.85, 0.45, 0.47)


def posed(pose: str) -> Floats:
    points = MESH.points.copy()
    for term in VISEMES.get(pose, pose).split():
        weight, _, name = term.rpartition("*")
        for each in [name] if name in SHAPES else [name + "Left", name + "Right"]:
            points += float(weight or 1) * SHAPES[each]
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw poses of the built-in template.")
    parser.add_argument("output", type=Path, help="the image to write")
    parser.add_argument("poses", nargs="*", default=[*SHAPES, *VISEMES], help="default: every shape and viseme")
    parser.add_argument("--size", type=int, default=300, help="pixels along a view's side")
    parser.add_argument("--yaw", type=float, nargs="+", default=[0.0], help="degrees; a view each")
    parser.add_argument("--columns", type=int, default=6)
    args = parser.parse_args()

    colours = np.tile(PINK, (len(MESH.points), 1))
    colours[MESH.within("skin")] = CLAY
    colours[MESH.within("teeth_upper", "teeth_lower", "eye_left", "eye_right")] = WHITE
    views = [(pose, yaw) for pose in args.poses for yaw in args.yaw]
    triangles = MESH.triangles()
    images = [render(posed(pose), triangles, args.size, (0, -1, 7), 21, yaw, colours=colours) for pose, yaw in views]
    contact_sheet(images, [pose for pose, _ in views], args.columns).save(args.output)


if __name__ == "__main__":
    main()
