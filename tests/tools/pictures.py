#!/usr/bin/env python3
"""Redraws docs/images from the server's own answers. Needs build/facewarp, ../shared/data, the DejaVu fonts
and what `make test-studio` installs."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from render import BACKGROUND, CLAY, Floats, Indices, read_obj, render
from scipy.spatial import cKDTree

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))

from harness import ROOT, Server, serve  # noqa: E402
from heads import CHIN, Head, data_file, f32_vertices, ict, makehuman, store_shapes  # noqa: E402

SHAPES = ("jawOpen", "eyeBlink_L", "mouthSmile_L", "mouthFunnel", "cheekPuff_L")
KERNELS = ("surface", "layered", "linear", "thin_plate", "gaussian")
WIDTHS = (0.5, 1, 2, 4)  # centimetres
BRIDGE, LOWER_LIP_EDGE = 27, 57
PALE, DARK, IRIS, FLESH = (1.0, 0.98, 0.94), (0.16, 0.12, 0.11), (0.33, 0.27, 0.22), (0.72, 0.42, 0.42)
TINT = (0.25, 0.5, 0.95)
YAW = 12  # degrees
TILE = 200  # pixels
PALETTE_SIZE = 256
ICT_CREDIT = "ICT-FaceKit: USC Institute for Creative Technologies, MIT licence."
TARGET_CREDITS = "MakeHuman: CC0. Head scan: Lee Perry-Smith, Infinite Realities, CC BY 3.0."
MOUTH_CREDITS = "Head scan: Lee Perry-Smith, Infinite Realities, CC BY 3.0. Mask: MediaPipe, Google, Apache 2.0."
MOUTH_COLOURS = {"mouth_lining": (0.38, 0.16, 0.17), "mouth_gums": FLESH, "mouth_teeth": PALE, "mouth_tongue": FLESH}
MOUTH_POSES = {
    "At rest": (),
    "mouthSmile": ("mouthSmileLeft", "mouthSmileRight"),
    **{name: (name,) for name in ("jawOpen", "mouthFunnel", "tongueOut", "viseme_E", "viseme_O")},
}

# Model-labelled points on the scan, by iBUG number
SCAN_LANDMARKS = {
    8: (-0.0008, -0.1147, 0.0335),
    19: (-0.0373, 0.0141, 0.0236),
    24: (0.0373, 0.0141, 0.0233),
    27: (-0.0003, 0.0027, 0.0293),
    30: (-0.0011, -0.0333, 0.0525),
    31: (-0.012, -0.0472, 0.0336),
    35: (0.0107, -0.0472, 0.0344),
    36: (-0.0491, -0.0072, 0.0051),
    39: (-0.016, -0.0043, 0.0137),
    42: (0.0171, -0.0051, 0.0135),
    45: (0.0493, -0.0072, 0.004),
    48: (-0.0208, -0.0739, 0.0273),
    51: (-0.0011, -0.0648, 0.0402),
    54: (0.0243, -0.0725, 0.0267),
    57: (-0.0005, -0.0819, 0.0356),
}


@dataclass(frozen=True)
class Sitter:
    """A head with its colours, and the view that holds its face."""

    head: Head
    colours: Floats
    shown: Indices  # triangles
    bridge: Floats
    chin: Floats

    def draw(self, motion: Floats | float, size: int, zoom: float = 1) -> Image.Image:
        height = float(np.linalg.norm(self.bridge - self.chin))
        centre = self.bridge + (0.5 - 0.14 / zoom**2) * (self.chin - self.bridge) - (0, 0, 0.3 * height)
        vertices = self.head.vertices + motion
        # A reversed copy, on vertices of its own and a hair nearer, gives each back face a front in its own colour.
        normals = np.cross(*(vertices[self.shown[:, i]] - vertices[self.shown[:, 0]] for i in (1, 2)))
        towards_viewer = np.array([-np.sin(np.radians(YAW)), 0, np.cos(np.radians(YAW))])
        backs = self.shown[normals @ towards_viewer < 0]
        return render(
            np.vstack([vertices, vertices + 1e-5 * height * towards_viewer]),
            np.vstack([self.shown, backs[:, ::-1] + len(vertices)]),
            size,
            centre,
            2.1 * height / zoom,
            YAW,
            colours=np.vstack([self.colours, self.colours]),
        )


def clay(head: Head) -> Floats:
    return np.tile(CLAY, (len(head.vertices), 1))


def ict_sitter(head: Head) -> Sitter:
    parts = json.loads(data_file("ict-facekit/landmarks.json").read_text())["parts"]

    def vertices_of(*prefixes: str) -> Indices:
        spans = [part["vertices"] for name, part in parts.items() if name.startswith(prefixes)]
        return np.concatenate([np.arange(first, last + 1) for first, last in spans])

    colours = clay(head)
    for prefix, colour in {"Gums": FLESH, "Teeth": PALE, "Eyeball": PALE, "Eyelashes": DARK}.items():
        colours[vertices_of(prefix)] = colour
    for side in ("left", "right"):
        paint_eye(head, colours, vertices_of(f"Eyeball {side}"))
    # These films over the eyes are meant to be transparent.
    is_film = np.isin(head.triangles[:, 0], vertices_of("Lacrimal", "Eye blend", "Eye occlusion"))
    return Sitter(head, colours, head.triangles[~is_film], *head.vertices[head.landmarks[[BRIDGE, CHIN]]])


def paint_eye(head: Head, colours: Floats, eye: Indices) -> None:
    points = head.vertices[eye]
    off_axis = np.linalg.norm((points - (points.min(axis=0) + points.max(axis=0)) / 2)[:, :2], axis=1)
    colours[eye] = np.where(off_axis[:, None] < 0.42 * off_axis.max(), IRIS, PALE)


def makehuman_sitter() -> Sitter:
    head = makehuman()
    colours = clay(head)
    for group in data_file("makehuman/head.obj").read_text().split("\ng ")[1:]:
        name, *lines = group.splitlines()
        corners = [word for line in lines if line.startswith("f ") for word in line.split()[1:]]
        members = np.unique([int(corner.partition("/")[0]) - 1 for corner in corners])
        if name.startswith("eye"):
            paint_eye(head, colours, members)
        elif name != "skin":
            colours[members] = FLESH if name == "tongue" else PALE
    return Sitter(head, colours, head.triangles, *head.vertices[head.landmarks[[BRIDGE, CHIN]]])


def scan_sitter() -> Sitter:
    vertices, triangles = read_obj(data_file("lee-perry-smith/head_triangulated.obj"))
    head = Head(vertices, triangles, cKDTree(vertices).query(list(SCAN_LANDMARKS.values()))[1])
    return Sitter(head, clay(head), triangles, np.array(SCAN_LANDMARKS[BRIDGE]), np.array(SCAN_LANDMARKS[CHIN]))


def save(name: str, columns: Sequence[str], rows: dict[str, list[Image.Image]], credit: str) -> None:
    """Writes a grid with headings above it, each row's name beside it and the credit below."""
    font, small = (ImageFont.truetype("DejaVuSans.ttf", size) for size in (14, 11))
    side, margin = next(iter(rows.values()))[0].width, 26
    sheet = Image.new("RGB", (margin + side * len(columns), 2 * margin + side * len(rows)), BACKGROUND)
    draw = ImageDraw.Draw(sheet)
    for column, heading in enumerate(columns):
        draw.text((margin + (column + 0.5) * side, margin / 2), heading, "black", font, "mm")
    for row, (heading, images) in enumerate(rows.items()):
        label = Image.new("RGB", (side, margin), BACKGROUND)
        ImageDraw.Draw(label).text((side / 2, margin / 2), heading, "black", font, "mm")
        sheet.paste(label.rotate(90, expand=True), (0, margin + row * side))
        for column, image in enumerate(images):
            sheet.paste(image, (margin + column * side, margin + row * side))
    draw.text((margin, sheet.height - margin / 2), credit, "dimgray", small, "lm")
    path = ROOT / "docs" / "images" / f"{name}.png"
    sheet.quantize(PALETTE_SIZE, Image.MAXCOVERAGE, kmeans=3).save(path, optimize=True)
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1000} kB")


def draw_transfer(server: Server, source: Sitter, motions: dict[str, Floats]) -> None:
    chosen = {name: motions[name] for name in SHAPES}
    fields = {"source": server.store(source.head.obj()), "shapes": store_shapes(server, source.head, chosen)}
    rows = {"Source: ICT": [source.draw(motion, TILE) for motion in (0, *chosen.values())]}
    for name, target, numbers in (
        ("Onto MakeHuman", makehuman_sitter(), list(range(68))),
        ("Onto a scan", scan_sitter(), list(SCAN_LANDMARKS)),
    ):
        pairs = {"source_landmarks": source.head.landmarks[numbers], "landmarks": target.head.landmarks}
        reply = server.post("transfer", mesh=server.store(target.head.obj()), **fields, **pairs, format="json").json()
        cloned = [np.array(shape["deltas"]) for shape in reply["shapes"]]
        rows[name] = [target.draw(motion, TILE) for motion in (0, *cloned)]
        for warning in reply["report"]["warnings"]:
            print(f"{name}: {warning['code']}: {warning['detail']}")
    save("transfer", ["neutral", *SHAPES], rows, f"{ICT_CREDIT} {TARGET_CREDITS}")


def deform(server: Server, head: Head, **fields: object) -> Floats:
    return f32_vertices(server.post("deform", mesh=server.store(head.obj()), format="f32", **fields)) - head.vertices


def draw_kernels(server: Server, sitter: Sitter, jaw: Floats) -> None:
    marks = {"landmarks": sitter.head.landmarks, "displacements": jaw[sitter.head.landmarks]}
    motions = [jaw, *(deform(server, sitter.head, kernel=kernel, **marks) for kernel in KERNELS)]
    save("kernels", ["the true shape", *KERNELS], {"jawOpen": [sitter.draw(m, TILE) for m in motions]}, ICT_CREDIT)


def draw_widths(server: Server, sitter: Sitter) -> None:
    """One landmark pulls the lower lip down and out. Blue shows how much of its motion each vertex gets."""
    pull = np.array([0, -0.9, 0.4])
    marks = {"landmarks": sitter.head.landmarks[[LOWER_LIP_EDGE]], "displacements": [pull]}

    def view(kernel: str, c: float) -> Image.Image:
        motion = deform(server, sitter.head, kernel=kernel, c=c, **marks)
        share = np.linalg.norm(motion, axis=1, keepdims=True).clip(0, np.linalg.norm(pull)) / np.linalg.norm(pull)
        return replace(sitter, colours=sitter.colours + share * (TINT - sitter.colours)).draw(motion, TILE, zoom=1.7)

    rows = {kernel: [view(kernel, c) for c in WIDTHS] for kernel in ("gaussian", "surface")}
    save("width", [f"c = {c} cm" for c in WIDTHS], rows, ICT_CREDIT)


def draw_studio() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["node", ROOT / "tests/studio/pictures.mjs", folder], check=True)
        for path in sorted(Path(folder).iterdir()):
            Image.open(path).convert("RGB").save(ROOT / "docs" / "images" / path.name, optimize=True)


def draw_mouth(server: Server) -> None:
    """The scan has an empty pouch behind its lips, and the mask has no opening at all."""
    files = {"Scan": "lee-perry-smith/head_triangulated.obj", "Sealed mask": "mediapipe/canonical_face_model.obj"}
    rows: dict[str, list[Image.Image]] = {}
    for title, file in files.items():
        mesh = server.store(data_file(file).read_bytes())
        frame = server.post("landmarks", mesh=mesh).json()["frame"]
        rigged = server.post("rig", mesh=mesh, format="json").json()
        vertices, faces = np.array(rigged["vertices"]), rigged["faces"]
        triangles = np.array([(face[0], b, c) for face in faces for b, c in zip(face[1:], face[2:])])
        colours = np.tile(CLAY, (len(vertices), 1))
        for group in rigged["groups"]:
            if group["name"] in MOUTH_COLOURS:
                members = np.concatenate(faces[group["first_face"] :][: group["face_count"]])
                colours[members] = MOUTH_COLOURS[group["name"]]

        shapes = {shape["name"]: np.array(shape["deltas"]) for shape in rigged["shapes"]}
        poses = [vertices + sum(shapes[name] for name in names) for names in MOUTH_POSES.values()]
        centre = frame["origin"] + frame["eye_span"] * np.array([0, -0.68, -0.1])
        for heading, yaw in {title: 0, "From the side": 55}.items():
            if heading not in rows:
                extent = 1.75 * frame["eye_span"]
                rows[heading] = [render(pose, triangles, 150, centre, extent, yaw, colours=colours) for pose in poses]
    save("mouth", list(MOUTH_POSES), rows, MOUTH_CREDITS)


def main() -> None:
    head, motions = ict()
    sitter = ict_sitter(head)
    with serve() as server:
        draw_transfer(server, sitter, motions)
        draw_kernels(server, sitter, motions["jawOpen"])
        draw_widths(server, sitter)
        draw_mouth(server)
    draw_studio()


if __name__ == "__main__":
    main()
