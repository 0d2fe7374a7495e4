#!/usr/bin/env python3
"""Draws meshes into a PNG with NumPy and Pillow, so that a result can be looked at.

    render.py out.png neutral.obj smile.obj --yaw 0 35

The camera is orthographic and looks down -z with +y up. Back faces are red, so folds show.
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

BACKGROUND = (244, 243, 240)
CLAY = (0.87, 0.74, 0.66)
BACK_FACE = (0.75, 0.15, 0.25)
AMBIENT = 0.26
LIGHTS = (((-0.42, 0.50, 0.76), 0.66), ((0.70, 0.05, 0.71), 0.22))  # direction, strength
SHADOW_REACHES = (0.025, 0.07)  # shares of the mesh's size: creases, and hollows such as a mouth
SUPERSAMPLING = 2
PIXELS_PER_BATCH = 1 << 20
LABEL_HEIGHT = 18


def read_obj(path: str | Path) -> tuple[Floats, Indices]:
    """Returns the positions and the fan-triangulated faces of an OBJ file."""
    vertices: list[list[float]] = []
    triangles: list[tuple[int, int, int]] = []
    for line in Path(path).read_bytes().splitlines():
        words = line.partition(b"#")[0].split()
        if words[:1] == [b"v"]:
            vertices.append([float(word) for word in words[1:4]])
        elif words[:1] == [b"f"]:
            numbers = [int(word.partition(b"/")[0]) for word in words[1:]]
            face = [n - 1 if n > 0 else len(vertices) + n for n in numbers]
            triangles += [(face[0], b, c) for b, c in zip(face[1:], face[2:])]
    return np.array(vertices).reshape(-1, 3), np.array(triangles, np.int64).reshape(-1, 3)


def framing(vertices: Floats) -> tuple[Floats, float]:
    """Returns the centre and the width of a view that holds the whole mesh."""
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    return (low + high) / 2, 1.1 * float((high - low).max()) or 1.0


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def _rotation(yaw: float, pitch: float) -> Floats:
    cy, sy = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    cp, sp = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    return np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]]) @ about_y


def rasterise(corners: Floats, size: int) -> tuple[Indices, Floats]:
    """Returns each pixel's nearest triangle (-1 for none) and its barycentric weights."""
    x, y, z = corners.transpose(2, 0, 1)
    # Each weight is a linear function of the pixel: slope_x * column + slope_y * row + offset.
    x1, y1, x2, y2 = (np.roll(axis, shift, 1) for shift in (-1, -2) for axis in (x, y))
    planes = np.stack([y1 - y2, x2 - x1, x1 * y2 - x2 * y1])
    area = planes[2].sum(axis=1)
    low = np.ceil(corners[:, :, :2].min(axis=1).clip(0, size)).astype(np.int64)
    high = np.floor(corners[:, :, :2].max(axis=1).clip(-1, size - 1)).astype(np.int64)
    width, height = (high - low + 1).clip(0).T
    counts = width * height * (np.abs(area) > 1e-9)

    depth = np.full(size * size, -np.inf)
    nearest = np.full(size * size, -1)
    weights = np.zeros((size * size, 3))
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // PIXELS_PER_BATCH)) + 1
    for batch in np.split(np.arange(len(corners)), cuts):
        count = counts[batch]
        face = np.repeat(batch, count)
        in_box = np.arange(len(face)) - np.repeat(np.cumsum(count) - count, count)
        row, column = np.divmod(in_box, width[face])
        row, column = row + low[face, 1], column + low[face, 0]
        weight = planes[0, face] * column[:, None] + planes[1, face] * row[:, None]
        weight = (weight + planes[2, face]) / area[face, None]
        inside = np.minimum(np.minimum(weight[:, 0], weight[:, 1]), weight[:, 2]) >= -1e-7
        face, weight, pixel = face[inside], weight[inside], (row * size + column)[inside]
        distance = np.einsum("ij,ij->i", weight, z[face])
        np.maximum.at(depth, pixel, distance)
        wins = distance == depth[pixel]
        nearest[pixel[wins]], weights[pixel[wins]] = face[wins], weight[wins]
    return nearest, weights


def _shade(normals: Floats, albedo: Floats) -> Floats:
    diffuse = np.full(len(normals), AMBIENT)
    for direction, strength in LIGHTS:
        diffuse += strength * ((normals @ direction + 0.15) / 1.15).clip(0)
    halfway = _unit(np.add(LIGHTS[0][0], (0, 0, 1)))
    return albedo * diffuse[:, None] + 0.1 * (normals @ halfway).clip(0)[:, None] ** 30


def _openness(depth: Floats, covered: NDArray[np.bool_], reach: float) -> Floats:
    """Less than 1 for pixels that lie deeper than those within `reach` (a share of the view)."""
    cells = int(np.clip(1.5 / reach, 1, len(covered)))

    def blurred(values: Floats | float) -> Floats:
        layer = np.zeros(covered.shape, np.float32)
        layer[covered] = values
        small = Image.fromarray(layer).resize((cells, cells), Image.BILINEAR)
        return np.asarray(small.resize((len(covered), len(covered)), Image.BILINEAR))[covered]

    coverage = blurred(1.0)
    sunk = ((blurred(depth) / coverage - depth) / reach).clip(0)
    # The outline is deeper than its surroundings but is not hidden by them.
    return 1 - 0.6 * coverage**4 * np.tanh(sunk) ** 2


def render(
    vertices: ArrayLike,
    triangles: ArrayLike,
    size: int = 512,
    centre: ArrayLike | None = None,
    extent: float | None = None,
    yaw: float = 0.0,
    pitch: float = 0.0,
    colours: ArrayLike | None = None,
) -> Image.Image:
    """Draws a square view, `extent` mesh units wide, around `centre`.

    `yaw` turns the face to the viewer's right and `pitch` tips it down, in degrees.
    `colours` is one RGB triple in 0..1, or one for each vertex.
    """
    points, faces = np.asarray(vertices, np.float64), np.asarray(triangles, np.int64)
    whole_centre, whole_extent = framing(points)
    points = points - (whole_centre if centre is None else np.asarray(centre))
    points = points @ _rotation(yaw, pitch).T / (extent or whole_extent)
    face_normals = np.cross(*(points[faces[:, i]] - points[faces[:, 0]] for i in (1, 2)))
    normals = np.zeros_like(points)
    np.add.at(normals, faces, face_normals[:, None])

    side = size * SUPERSAMPLING
    nearest, weights = rasterise(((points * (1, -1, 1) + 0.5) * side - 0.5)[faces], side)
    covered = nearest >= 0
    seen, weights = nearest[covered], weights[covered]

    def interpolate(values: Floats) -> Floats:
        return np.einsum("ij,ijk->ik", weights, values[faces[seen]])

    normal = _unit(interpolate(_unit(normals)))
    albedo = interpolate(np.broadcast_to(CLAY if colours is None else colours, points.shape))
    behind = face_normals[seen, 2] < 0
    normal[behind], albedo[behind] = -normal[behind], BACK_FACE
    pixels = np.full((side * side, 3), BACKGROUND, np.uint8)
    depth, zoom = interpolate(points)[:, 2], whole_extent / (extent or whole_extent)
    openness = np.minimum(*(_openness(depth, covered.reshape(side, side), zoom * reach) for reach in SHADOW_REACHES))
    pixels[covered] = 255 * (_shade(normal, albedo) * openness[:, None]).clip(0, 1)
    return Image.fromarray(pixels.reshape(side, side, 3)).reduce(SUPERSAMPLING)


def contact_sheet(images: Sequence[Image.Image], labels: Sequence[str] = (), columns: int = 4) -> Image.Image:
    """Lays images out in rows, each with its label below it."""
    columns = min(columns, len(images))
    width = max(image.width for image in images)
    height = max(image.height for image in images) + (LABEL_HEIGHT if labels else 0)
    rows = math.ceil(len(images) / columns)
    sheet = Image.new("RGB", (columns * width, rows * height), BACKGROUND)
    draw = ImageDraw.Draw(sheet)
    for index, image in enumerate(images):
        left, top = index % columns * width, index // columns * height
        sheet.paste(image, (left, top))
        if index < len(labels):
            indent = (width - draw.textlength(labels[index])) / 2
            draw.text((left + indent, top + height - LABEL_HEIGHT + 3), labels[index], "black")
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw OBJ files side by side.")
    parser.add_argument("output", type=Path, help="the image to write")
    parser.add_argument("meshes", type=Path, nargs="+", help="OBJ files")
    parser.add_argument("--size", type=int, default=400, help="pixels along a view's side")
    parser.add_argument("--yaw", type=float, nargs="+", default=[0.0], help="degrees; a view each")
    parser.add_argument("--pitch", type=float, default=0.0, help="degrees")
    parser.add_argument("--centre", type=float, nargs=3, help="default: the first mesh's centre")
    parser.add_argument("--extent", type=float, help="default: the first mesh's size")
    parser.add_argument("--fit-each", action="store_true", help="frame every mesh on its own")
    parser.add_argument("--columns", type=int, default=4)
    args = parser.parse_args()

    meshes = [read_obj(path) for path in args.meshes]
    for path, (_, triangles) in zip(args.meshes, meshes):
        if not len(triangles):
            parser.error(f"{path} has no faces")
    centre, extent = (None, None) if args.fit_each else framing(meshes[0][0])
    images = [
        render(*mesh, args.size, args.centre or centre, args.extent or extent, yaw, args.pitch)
        for mesh in meshes
        for yaw in args.yaw
    ]
    labels = [path.stem for path in args.meshes for _ in args.yaw]
    contact_sheet(images, labels, args.columns).save(args.output)


if __name__ == "__main__":
    main()
