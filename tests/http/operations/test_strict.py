"""`strict`, under which a warning is an error and nothing is written."""

import hashlib

import pytest
from meshes import DOME, TRIANGLE, shift

DOUBTFUL = TRIANGLE + b"f 1/9 2/9 3/9\n"
FIELDS = {
    "deform": shift(),
    "blend": {"sources": [{"mesh": {"obj": TRIANGLE.decode()}}]},
    "transfer": {"source": "@mesh", "shapes": [{"name": "a", "mesh": "@mesh"}]},
    "refit": {"before": "@mesh", "after": "@mesh"},
    "weights": {"weights": 1},
    "animate": {"landmarks": [0], "frames": [[[0, 0, 0]], [[0, 0, 0.1]]]},
}


@pytest.mark.parametrize("operation", FIELDS)
def test_a_warning_is_refused(server, operation):
    def send(**fields):
        return server.multipart(f"/v1/{operation}", {"mesh": DOUBTFUL, "request": FIELDS[operation] | fields})

    assert send(strict=False).ok().body == send().ok().body
    send(strict=True).problem(422, "missing_attribute", code="strict")


@pytest.mark.parametrize("value, status", [("", 422), ("1", 422), ("True", 422), ("0", 200), ("no", 200), ("x", 400)])
def test_as_a_parameter(server, value, status):
    assert (
        server.multipart("/v1/deform", {"mesh": DOUBTFUL, "request": shift()}, query={"strict": value}).status == status
    )


def test_a_clean_request_is_unchanged_and_a_warning_of_the_writer_counts(server):
    request = {"mesh": DOME | {"shapes": [{"name": "a", "deltas": DOME["vertices"]}]}, **shift([0, 0, 0.1])}
    assert server.post("/v1/deform", request | {"strict": True}).ok().body == server.post("/v1/deform", request).body
    server.post("/v1/deform", request | {"strict": True, "format": "ply"}).problem(422, "dropped_data")


def test_nothing_is_stored(server):
    mesh = DOUBTFUL + b"# only here\n"
    server.request("POST", "/v1/meshes", mesh, query={"strict": "true"}).problem(422, code="strict")
    server.get(f"/v1/meshes/{hashlib.sha256(mesh).hexdigest()}").problem(404)


@pytest.mark.parametrize("flags", [["--strict"], ["--strict", "true"], ["--strict=yes"]])
def test_a_command_fails_and_leaves_the_output(run_facewarp, tmp_path, flags):
    (tmp_path / "in.obj").write_bytes(DOUBTFUL)
    (tmp_path / "out.obj").write_bytes(TRIANGLE)
    result = run_facewarp("convert", *flags, "in.obj", "-o", "out.obj", cwd=tmp_path)
    assert result.returncode == 3 and "warning: in.obj" in result.stderr
    assert (tmp_path / "out.obj").read_bytes() == TRIANGLE
    assert run_facewarp("convert", *flags, "out.obj", cwd=tmp_path).stdout == TRIANGLE.decode()
