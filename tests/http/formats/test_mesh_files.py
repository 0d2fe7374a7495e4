"""OBJ and JSON meshes, in and out."""

import gzip

import numpy as np
import pytest
from client import obj_rows
from meshes import DOME, FACES, TRIANGLE, VERTICES, assert_close, grid, obj_text, shift, warning_codes
from scipy.spatial.transform import Rotation

# Z stands for each coordinate that a move along z changes.
UNTIDY = (
    b"# caf\xe9 \\\nmtllib my skin.mtl\n\no Head\n"
    b"v  0.000 +0.0 Z\nv\t1e0\t.0\tZ  # corner\n  v 1. 1 Z 0.5 0.25 1\nv -0 1.000000000000000000001 \\\n Z\n"
    b"v 9 9 Z 1.0\nvt 0 0\nvt 1 0 0\nvn 0 0 1.000\nvp 0.5\ng a b\nusemtl skin\ns off\n"
    b"f 1/1/1 2/2/1 3/1/1 4/2/1\nf -5//1 -4//1 -3//1\nl 1 2\np 5\nunheard of"
)
FULL_JSON = {
    "vertices": [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0.1, 1 / 3, 0]],
    "faces": [[0, 1, 2, 3], [0, 1, 2]],
    "uvs": [[0, 0], [0.5, 1]],
    "uv_indices": [[0, 1, 0, 1], [1, 1, 0]],
    "normals": [[0, 0, 1]],
    "normal_indices": [[0, 0, 0, 0], [0, 0, 0]],
    "shapes": [{"name": 'smile "é" \U0001f600\n', "deltas": [[0, 0, 0.5]] * 4}],
}


@pytest.fixture
def send(server):
    def post(mesh, by=(0, 0, 0), headers=None, **fields):
        return server.multipart("/v1/deform", {"mesh": ("head", mesh), "request": {**shift(by), **fields}}, headers)

    return post


@pytest.mark.parametrize("start, line_end", [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"", b"\r")])
def test_obj_changes_only_in_the_coordinates_that_move(send, start, line_end):
    template = start + UNTIDY.replace(b"\n", line_end)
    file = template.replace(b"Z", b"0.2500")
    assert send(file).ok().body == file
    assert send(file, by=(0, 0, 1)).ok().body == template.replace(b"Z", b"1.25")


def test_a_long_obj_keeps_its_unmoved_lines(send):
    vertices, faces = grid(80, bulge=1)
    file = obj_text(vertices, faces).replace(b" ", b" \\\r\n ")
    reply = send(file, by=(0, 0, 1), weights={"half": "+y"}).ok()
    middle = file.index(b"v \\\r\n -1.0 \\\r\n 0.01")
    assert reply.body[:middle] == file[:middle] and reply.body.endswith(file[file.index(b"f ") :])
    assert_close(obj_rows(reply.body.replace(b"\\\r\n", b""), b"v"), vertices + (vertices[:, 1:2] > 0) * [0, 0, 1])


def test_normals_follow_stay_or_go(send):
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
    points = obj_text(corners) + b"vt 0 0\n"
    file = points + b"vn 0 0 1\nvn 0 1 0\nf 1//1 2//1 3//1\nf 1/1/2 4/1/2 2/1/2\n"
    turn = Rotation.from_rotvec([0.4, 0.2, -0.3])
    fields = {"landmarks": [0, 1, 2, 3], "displacements": turn.apply(corners) - corners, "polynomial": "affine"}
    assert_close(obj_rows(send(file, **fields).ok().body, b"vn"), turn.apply([[0, 0, 1], [0, 1, 0]]))
    assert send(file, **fields, normals="keep").ok().body.endswith(file[len(points) :])
    assert send(file, normals="drop").ok().body == points + b"f 1 2 3\nf 1/1 4/1 2/1\n"


@pytest.mark.parametrize("normal", [b"vn", b"vn 0 1", b"vn nan nan nan", b"vn -1.#IND00 -1.#IND00 -1.#IND00"])
def test_a_broken_normal_is_left_alone(send, normal):
    rest = normal + b"\nf 1//1 2//1 3//1\n"
    reply = send(TRIANGLE + rest, by=(0, 0, 1), weights=[1, 0, 0])
    assert reply.ok().body.endswith(rest)


@pytest.mark.parametrize("line, code", [(b"f 1/9 2/9 3/9\n", "missing_attribute"), (b"f 1 2\n", "short_face")])
def test_doubtful_lines_are_kept_with_a_warning(send, line, code):
    reply = send(TRIANGLE + line).ok()
    assert reply.body == TRIANGLE + line
    assert code in reply.headers["Facewarp-Report"] and "line 5" in reply.headers["Facewarp-Report"]


@pytest.mark.parametrize(
    "file, status, words",
    [
        (b"", 400, ["empty"]),
        (TRIANGLE + b"v 1 2\n", 400, ["line 5", "three"]),
        (TRIANGLE + b"v 1,5 2,5 0\n", 400, ["line 5", "commas"]),
        (TRIANGLE + b"v nan 0 0\n", 400, ["line 5"]),
        (TRIANGLE + b"v 1e999 0 0\n", 400, ["line 5"]),
        (TRIANGLE + b"f 0 1 2\n", 400, ["line 5", "counts from 1"]),
        (TRIANGLE + b"f 1 2 4294967297\n", 400, ["line 5"]),
        (TRIANGLE + b"f 1 2 \xff\n", 400, ["line 5"]),
        (TRIANGLE.decode().encode("utf-32"), 415, ["UTF-32"]),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 415, ["format"]),
        (b"Dear reader\n", 415, ["format"]),
        ({"vertices": [[0, 0]]}, 400, ["vertices[0]"]),
        ({**FULL_JSON, "faces": [[0, 1, 4]]}, 422, ["faces[0][2]"]),
        ({**FULL_JSON, "uv_indices": [[0], [0]]}, 400, ["uv_indices[0]"]),
        ({**FULL_JSON, "shapes": [{"name": "a", "deltas": []}]}, 422, ["shapes[0].deltas"]),
    ],
)
def test_bad_files_name_the_part_and_place(send, file, status, words):
    send(file).problem(status, "part mesh", *words)


@pytest.mark.parametrize("line", ["v\u00a00 0 5", "\u00a0v 0 0 5", "\ufeffv 0 0 5", "v,0,0,5", "v;0;0;5", "v-1 0 5"])
def test_a_mistyped_vertex_is_not_skipped(send, line):
    """Skipping it would renumber all the vertices after it."""
    send(b"v 1 1 1\n" + line.encode() + b"\n" + TRIANGLE).problem(400, "line 2", "spaces")


@pytest.mark.parametrize("file", [b"# head\n" + TRIANGLE, TRIANGLE, TRIANGLE.replace(b"\n", b" \n")])
def test_an_obj_that_lost_its_line_ends(server, file):
    """This is what curl -d @head.obj sends."""
    server.request("POST", "/v1/meshes", file.replace(b"\n", b"")).problem(400, "--data-binary")


def test_a_json_reply_is_the_mesh_and_can_be_sent_back(send):
    first = send(FULL_JSON, precision=17)
    assert {name: first.json()[name] for name in FULL_JSON} == FULL_JSON
    assert send(first.body, precision=17).body == first.body


def test_sparse_shapes_list_what_moves_and_can_be_sent_back(send):
    shapes = [{"name": "lift", "deltas": [[0, 0, 0], [0, 0, 1], [0, 0, 0], [2, 0, 0]]}]
    shapes.append({"name": "still", "deltas": [[0, 0, 0]] * 4})
    sparse = send({**FULL_JSON, "shapes": shapes}, sparse=True).json()
    assert sparse["shapes"] == [
        {"name": "lift", "indices": [1, 3], "deltas": [[0, 0, 1], [2, 0, 0]]},
        {"name": "still", "indices": [], "deltas": []},
    ]
    assert send(sparse).json()["shapes"] == shapes


@pytest.mark.parametrize(
    "indices, status, field",
    [([1, 1], 400, "indices[1]"), ([2, 1], 400, "indices[1]"), ([1, 4], 422, "indices[1]"), ([1], 422, "deltas")],
)
def test_sparse_shapes_are_checked(send, indices, status, field):
    shape = {"name": "lift", "indices": indices, "deltas": [[0, 0, 1]] * 2}
    send({**FULL_JSON, "shapes": [shape]}).problem(status, f"shapes[0].{field}")


def test_json_through_obj_and_back(send):
    mesh = {name: value for name, value in FULL_JSON.items() if name != "shapes"}
    back = send(send(mesh, format="obj", precision=17).ok().body, format="json", precision=17).json()
    assert {name: back[name] for name in mesh} == mesh
    assert "dropped_data" in send(FULL_JSON, format="obj").headers["Facewarp-Report"]
    assert "dropped_data" in warning_codes(send(TRIANGLE + b"l 1 2\n", format="json"))


@pytest.mark.parametrize("precision", [1, 3, 9, 15, 17])
def test_precision_is_significant_digits(send, precision):
    random = np.random.default_rng(precision)
    points = random.normal(size=(300, 3)) * 10.0 ** random.integers(-12, 12, (300, 1))
    expected = [[float(f"{x:.{precision}g}") for x in point] for point in points]
    assert send({"vertices": points}, precision=precision).json()["vertices"] == expected


def test_f32(send):
    assert send(DOME, by=(0, 0, 1), format="f32").ok().body == (VERTICES + [0, 0, 1]).astype("<f4").tobytes()


@pytest.mark.parametrize(
    "accept, fields, media_type",
    [
        ("*/*", {}, "model/obj"),
        ("application/json, text/plain, */*", {}, "model/obj"),
        ("Application/JSON; charset=utf-8", {}, "application/json"),
        ("application/json;q=0.5, application/octet-stream", {}, "application/octet-stream"),
        ("model/*", {}, "model/obj"),
        ("model/obj", {"format": "json"}, "application/json"),
    ],
)
def test_accept(send, accept, fields, media_type):
    assert send(TRIANGLE, headers={"Accept": accept}, **fields).ok().headers.get_content_type() == media_type


def test_bad_output_fields(send):
    send(TRIANGLE, headers={"Accept": "image/png, model/obj;q=0"}).problem(406, "model/obj")
    send(TRIANGLE, format="usd").problem(415, "usd", "obj")
    send(TRIANGLE, precision=18).problem(400, "precision")
    send(TRIANGLE, as_shape="smile", format="obj").problem(400, "as_shape", "json")
    assert send(TRIANGLE, as_shape="smile").ok().body == send(TRIANGLE, as_shape="smile", format="glb").body


def test_as_shape_adds_or_replaces_a_shape_and_leaves_the_mesh(send):
    mesh = obj_text(VERTICES, FACES)
    for name, height in [("smile", 1), ("blink", 2), ("smile", 3)]:
        mesh = send(mesh, by=(0, 0, height), as_shape=name, format="json", existing="replace").json()
    assert_close(mesh["vertices"], VERTICES)
    shapes = sorted((shape["name"], shape["deltas"]) for shape in mesh["shapes"])
    assert shapes == [("blink", [[0, 0, 2]] * len(VERTICES)), ("smile", [[0, 0, 3]] * len(VERTICES))]


@pytest.mark.parametrize(
    "file, words",
    [
        (b"#usda 1.0\n", ["USD", "export it as GLB"]),
        (b'#usda 1.0\ndef Mesh "head" {}\n', ["USD"]),
        (gzip.compress(TRIANGLE), ["gzip", "unpack"]),
        (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", ["git lfs pull"]),
    ],
)
def test_a_foreign_file_is_named_with_a_remedy(server, file, words):
    server.request("POST", "/v1/meshes", file).problem(415, *words)
