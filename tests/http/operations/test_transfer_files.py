"""The files that /v1/transfer and `facewarp transfer` take and give, and their errors."""

import base64
import io
import json
import unicodedata
import zipfile

import numpy as np
import pytest
from client import obj_rows
from gltf_files import Glb
from gltf_validator import assert_valid
from meshes import DOME, FACES, LANDMARKS, VERTICES, assert_close, obj_text
from transfer_heads import MESHES, NO_LANDMARKS, TARGET, shape_list, shapes_of, worst_error

LIFT = VERTICES[:, 2:] * (0, 0, 0.1)
RIG = {**DOME, "shapes": shape_list({"up": LIFT, "down": -LIFT})}
DOUBLE = {**DOME, "vertices": 2 * VERTICES}
FIELDS = {"source": RIG, "mesh": DOUBLE, "source_landmarks": LANDMARKS, "landmarks": LANDMARKS, "format": "json"}
FILES = [
    ("mesh", "other_head.obj"),
    ("landmarks", "other_head.landmarks.json"),
    ("source", "head.obj"),
    ("source_landmarks", "head.landmarks.json"),
    *(("shapes", f"{name}.obj") for name in TARGET.shapes),
]


def send_dome(server, **changes):
    return server.post("/v1/transfer", {k: v for k, v in {**FIELDS, **changes}.items() if v is not None})


def send_dome_files(server, parts, **query):
    fields = {name: value for name, value in FIELDS.items() if name not in [*dict(parts), "format"]}
    return server.multipart("/v1/transfer", [("request", fields), *parts], query={"format": "json", **query})


def send_heads(server, **query):
    parts = [(field, (name, (MESHES / name).read_bytes())) for field, name in FILES]
    return server.multipart("/v1/transfer", parts, query=query).ok()


def unzip(reply):
    assert reply.ok().headers.get_content_type() == "application/zip"
    with zipfile.ZipFile(io.BytesIO(reply.body)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        assert archive.namelist()[0] == "neutral.obj"
        return {name: archive.read(name) for name in archive.namelist()[1:]}


@pytest.fixture(scope="module")
def shapes(server):
    return shapes_of(send_heads(server, format="json"))


def test_repeated_parts_are_named_after_their_files(shapes):
    assert worst_error(shapes, TARGET.shapes) < 0.3


def test_zip_holds_the_users_obj_in_each_pose(server, shapes):
    def other_lines(text):
        return [line for line in text.splitlines() if not line.startswith((b"v ", b"vn "))]

    given, files = (MESHES / "other_head.obj").read_bytes(), unzip(send_heads(server, format="zip"))
    assert list(files) == [f"{name}.obj" for name in shapes]
    for text, deltas in zip(files.values(), shapes.values()):
        assert_close(obj_rows(text, b"v"), obj_rows(given, b"v") + deltas, 1e-4)
        assert other_lines(text) == other_lines(given)


def test_glb_is_the_default_and_has_named_morph_targets(server, shapes):
    reply = send_heads(server)
    glb = Glb(reply.body)
    assert json.loads(reply.headers["Facewarp-Report"])["doubtful_shapes"] == []
    for mesh in glb.json["meshes"]:
        assert mesh["extras"]["targetNames"] == list(shapes)
        for primitive in mesh["primitives"]:
            points = glb.accessor(primitive["attributes"]["POSITION"])
            original = [np.abs(TARGET.points - point).sum(axis=1).argmin() for point in points[::7]]
            for target, deltas in zip(primitive["targets"], shapes.values(), strict=True):
                assert_close(glb.accessor(target["POSITION"])[::7], deltas[original], 1e-4)
    assert_valid(reply.body)


def test_gltf_holds_the_same_data_as_glb(server):
    glb, gltf = Glb(send_dome(server, format="glb").ok().body), send_dome(server, format="gltf").json()
    assert gltf["meshes"] == glb.json["meshes"]
    assert base64.b64decode(gltf["buffers"][0]["uri"].split(",")[1]).rstrip(b"\0") == glb.data.rstrip(b"\0")


def test_bytes_depend_on_neither_the_cache_nor_the_workers(start_server):
    one, three = start_server("--workers", 1), start_server("--workers", 3)
    for format_name in ("zip", "glb", "json"):
        replies = [send_heads(each, format=format_name) for each in (one, three, three)]
        assert len({reply.body for reply in replies}) == 1


def test_the_correspondence_depends_on_heads_and_landmarks_alone(start_server):
    server = start_server()
    for expected, changes in [
        ("miss", {}),
        ("hit", {"shapes": [{"shape": "down"}], "adapt": 0.5, "weights": 2, "format": "zip"}),
        ("miss", {"landmarks": LANDMARKS[1:], "source_landmarks": LANDMARKS[1:]}),
        ("miss", {"mesh": DOME}),
        ("miss", {"mesh": {**DOUBLE, "faces": FACES[1:]}}),
        ("miss", {"source": {**RIG, "faces": FACES[1:]}}),
        ("hit", {}),
    ]:
        assert send_dome(server, **changes).ok().headers["Facewarp-Cache"] == expected, changes


def test_the_command_gives_the_servers_bytes(server, run_facewarp, tmp_path):
    flags = [word for field, name in FILES[1:] for word in (f"--{field}", MESHES / name)]
    for format_name in ("glb", "zip"):
        output = tmp_path / f"out.{format_name}"
        result = run_facewarp("transfer", MESHES / "other_head.obj", *flags, "-o", output)
        assert result.returncode == 0, result.stderr
        assert output.read_bytes() == send_heads(server, format=format_name).body
    result = run_facewarp("transfer", MESHES / "other_head.obj", *flags[:6], "-o", tmp_path / "none.glb")
    assert result.returncode != 0 and "shapes" in result.stderr and not (tmp_path / "none.glb").exists()


@pytest.mark.parametrize("format_name", ["json", "glb"])
def test_shapes_default_to_the_sources_morph_targets(server, format_name):
    rig = send_dome(server, mesh=DOME, format=format_name).ok().body
    reply = send_dome_files(server, [("source", ("rig", rig)), ("source_landmarks", VERTICES[LANDMARKS])])
    assert worst_error(shapes_of(reply), {"up": 2 * LIFT, "down": -2 * LIFT}) < 0.01


def test_shapes_can_be_picked_and_renamed(server):
    picks = [{"shape": "down"}, {"name": "raise", "shape": "up"}, {"name": "rest", "mesh": DOME}]
    shapes = shapes_of(send_dome(server, shapes=picks))
    assert not shapes.pop("rest").any()
    assert worst_error(shapes, {"down": -2 * LIFT, "raise": 2 * LIFT}) < 0.01


def test_a_target_keeps_its_own_shapes_unless_they_are_replaced(server):
    mesh = {**DOUBLE, "shapes": shape_list({"own": 5 * LIFT, "up": 7 * LIFT})}
    reply = send_dome(server, mesh=mesh, existing="replace")
    assert len(reply.json()["shapes"]) == 3
    assert worst_error(shapes_of(reply), {"own": 5 * LIFT, "up": 2 * LIFT, "down": -2 * LIFT}) < 0.01


def test_zip_names_are_safe_and_unique_on_any_system(server):
    names = ["../up", "/etc/x", "a\\b", "a/b", "A_b", "a_b_2", "CON", "nul.x", "-rf", "..", "a\nb", "c:d", "笑" * 85]
    names += ["笑" * 84, "été", "ÉTÉ", unicodedata.normalize("NFD", "été")]
    files = unzip(send_dome(server, format="zip", shapes=[{"name": name, "shape": "up"} for name in names]))
    assert len({unicodedata.normalize("NFC", name).casefold() for name in files}) == len(names)
    assert "été.obj" in files
    for name in files:
        assert name.isprintable() and not set(name) & set("/\\:") and name[0] not in ".-" and len(name.encode()) < 256
        assert name.split(".")[0].lower() not in ("con", "nul")


@pytest.mark.parametrize("format_name", ["zip", "json"])
def test_a_file_name_that_is_not_utf8_still_names_a_shape(run_facewarp, tmp_path, format_name):
    neutral, shape, output = tmp_path / "a.obj", tmp_path / "caf\udce9.obj", tmp_path / f"out.{format_name}"
    neutral.write_bytes(obj_text(VERTICES, FACES))
    shape.write_bytes(obj_text(VERTICES + LIFT, FACES))
    result = run_facewarp("transfer", neutral, "--source", neutral, "--shapes", shape, "-o", output, errors="replace")
    assert result.returncode == 0, result.stderr
    name = (
        zipfile.ZipFile(output).namelist()[1]
        if format_name == "zip"
        else json.loads(output.read_text())["shapes"][0]["name"]
    )
    assert name.startswith("caf")


ERRORS = [
    ({"source": None}, 400, "source"),
    ({"mesh": None}, 400, "mesh"),
    ({"landmarks": None}, 400, "landmarks"),
    ({"source_landmarks": None}, 400, "source_landmarks"),
    ({"landmarks": LANDMARKS[1:]}, 422, "11"),
    ({"landmarks": [*LANDMARKS[1:], 81]}, 422, "81"),
    ({"source": "0" * 64}, 404, "source"),
    ({"source": DOME}, 400, "morph targets"),
    ({"shapes": []}, 400, "shapes"),
    ({"shapes": "up"}, 400, "shapes"),
    ({"shapes": {"shape": "up"}}, 400, "shapes"),
    ({"shapes": [7]}, 400, "shapes[0]"),
    ({"shapes": [{"name": "a"}]}, 400, "shapes[0] needs"),
    ({"shapes": [{"mesh": DOME}]}, 400, "shapes[0].name"),
    ({"shapes": [{"shape": "up", "name": ""}]}, 400, "shapes[0].name"),
    ({"shapes": [{"shape": "up", "name": "x" * 256}]}, 400, "255"),
    ({"shapes": [{"shape": "up", "strength": 1}]}, 400, "strength"),
    ({"shapes": [{"shape": "frown"}]}, 422, "frown"),
    ({"shapes": [{"shape": "up"}] * 2}, 400, "both named"),
    ({"shapes": [{"name": "a", "mesh": {"vertices": VERTICES[1:]}}]}, 422, "80"),
    ({"shapes": [{"name": str(i), "shape": "up"} for i in range(1001)]}, 413, "1000"),
    ({"adapt": 1.5}, 400, "adapt"),
    ({"adapt": -0.1}, 400, "adapt"),
    ({"weights": [1, 2]}, 422, "weights"),
    ({"weights": 1e29, "shapes": [{"name": "a", "mesh": {"vertices": 1e9 * VERTICES}}]}, 422, "1e30"),
    ({"format": "obj"}, 415, "zip"),
    ({"as_shape": "a"}, 400, "as_shape"),
    ({"mesh": {"vertices": VERTICES}}, 422, "mesh has no faces"),
    ({"source": {**RIG, "faces": [[0, 0, 1]]}}, 422, "source has no faces"),
    ({"landmarks": [0], "source_landmarks": [0]}, 422, "15 or more"),
    ({"landmarks": [0, 40], "source_landmarks": [0, 40]}, 422, "15 or more"),
    ({"landmarks": [40] * 12}, 422, "one line"),
    ({**NO_LANDMARKS, "mesh": {**DOME, "vertices": VERTICES + 50}}, 422, "do not overlap"),
]


@pytest.mark.parametrize("changes, status, words", ERRORS, ids=[words for *_, words in ERRORS])
def test_errors_name_their_cause(server, changes, status, words):
    send_dome(server, **changes).problem(status, words)


def test_the_size_of_the_result_is_limited(start_server):
    shapes = [{"name": str(i), "shape": "up"} for i in range(200)]
    send_dome(start_server("--max-vertices", 1000), shapes=shapes).problem(413, "max-vertices")
