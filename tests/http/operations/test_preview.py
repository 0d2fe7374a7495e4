"""preview, and --preview on the commands that make shapes."""

import json
import struct
import zlib

import numpy as np
import pytest
from character import character
from meshes import DOME, VERTICES
from scipy.spatial.transform import Rotation
from transfer_heads import MESHES, SOURCE, shape_list

GUTTER = 2
LEAN = VERTICES[:, [2, 0, 1]] * [0.5, 0, 0]
SHAPED = DOME | {"shapes": shape_list({"lean_a": LEAN, "still": 0 * LEAN, "lean_b": -LEAN})}


def read_png(file):
    """An 8-bit RGB PNG, by the specification's filters."""
    assert file[:8] == b"\x89PNG\r\n\x1a\n"
    width, height = struct.unpack_from(">II", file, 16)
    data, at = b"", 8
    while at < len(file):
        size, kind = struct.unpack_from(">I4s", file, at)
        data += file[at + 8 : at + 8 + size] * (kind == b"IDAT")
        at += size + 12
    rows = np.frombuffer(zlib.decompress(data), np.uint8).reshape(height, -1)
    pixels = np.pad(rows[:, 1:].reshape(height, width, 3).astype(int), [(1, 0), (1, 0), (0, 0)])
    for diagonal in range(2, height + width + 1):
        y = np.arange(max(1, diagonal - width), min(height, diagonal - 1) + 1)
        x = diagonal - y
        around = np.array([pixels[y, x - 1], pixels[y - 1, x], pixels[y - 1, x - 1]])
        left, up, corner = around
        paeth = np.choose(abs(left + up - corner - around).argmin(0), around)
        pixels[y, x] = (pixels[y, x] + np.choose(rows[y - 1, :1], [0, left, up, (left + up) // 2, paeth])) % 256
    return pixels[1:, 1:]


def tiles_of(file, count, size):
    sheet, columns = read_png(file), int(np.ceil(count**0.5))
    assert sheet.shape[1] == columns * (size + GUTTER) - GUTTER
    pitch = len(sheet) // -(-count // columns)
    return [sheet[i // columns * pitch :, i % columns * (size + GUTTER) :][:size, :size] for i in range(count)]


def draw(server, count, mesh, **fields):
    reply = server.multipart("/v1/preview", {"mesh": ("mesh", mesh), "size": 64, **fields}).ok()
    assert reply.headers.get_content_type() == "image/png"
    return tiles_of(reply.body, count, 64), json.loads(reply.headers["Facewarp-Report"])


def test_a_mesh_with_no_face_is_shown_whole_in_each_shape(server):
    (neutral, a, still, b), report = draw(server, 4, SHAPED)
    assert report == {"shape_count": 3, "faces_found": 0, "warnings": []}
    assert (neutral == still).all() and (neutral != a).any() and (a != b).any()


def test_names_and_patterns_choose_and_order_the_shapes(server):
    neutral, a, still, b = draw(server, 4, SHAPED)[0]
    for shapes in (["*_b", "still", "l*n*"], "lean_b, still,lean_a"):
        assert np.array_equal(draw(server, 4, SHAPED, shapes=shapes)[0], [neutral, b, still, a])
    server.post("/v1/preview", {"mesh": SHAPED, "shapes": ["STILL"]}).problem(422, '"STILL"', "are still, lean_a")


def test_the_face_is_framed_on_a_body_and_in_any_pose(server):
    (head, _), report = draw(server, 2, SOURCE.rig(), shapes="smile")
    turned = 3 * Rotation.from_rotvec([1, 2, 0.5]).apply(SOURCE.points)
    assert report["faces_found"] == 1
    assert abs(draw(server, 1, SOURCE.mesh(vertices=turned))[0][0] - head).mean() < 6
    neutral, opened = draw(server, 2, character(with_shapes=True).glb, shapes="jaw_open")[0]
    changes = abs(neutral - opened).max(2) > 16
    assert changes[32:].mean() > 0.05 > 10 * changes[:24].mean()


def test_a_command_draws_the_shapes_that_it_made(run_facewarp, tmp_path):
    made, again = tmp_path / "made.png", tmp_path / "again.png"
    blend = ["blend", MESHES / "head.obj", "--sources", MESHES / "jaw_open.obj", "--as_shape", "ah"]
    assert run_facewarp(*blend, "-o", tmp_path / "head.json", "--preview", made).returncode == 0
    assert (
        run_facewarp("preview", tmp_path / "head.json", "--shapes", "ah", "--shapes", "a*", "-o", again).returncode == 0
    )
    first, second = tiles_of(made.read_bytes(), 2, 256), tiles_of(again.read_bytes(), 2, 256)
    assert abs(np.subtract(first, second)).mean() < 1 < abs(first[0] - first[1]).mean()


@pytest.mark.parametrize(
    "words",
    [
        ["rig", "head.obj", "-o", "out.glb", "--preview", "head.obj"],
        ["rig", "head.obj", "--format", "glb", "-o", "out.png", "--preview", "./out.png"],
        ["convert", "head.obj", "-o", "out.glb", "--preview", "out.png"],
        ["preview", "head.obj", "-o", "head.obj"],
    ],
)
def test_a_sheet_takes_no_other_files_place(run_facewarp, tmp_path, words):
    (tmp_path / "head.obj").write_bytes(head := (MESHES / "head.obj").read_bytes())
    assert run_facewarp(*words, cwd=tmp_path).returncode == 2
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [head]
