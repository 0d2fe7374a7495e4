"""A new shape whose name is taken, and shapes that would leave the range of a coordinate."""

import json

import numpy as np
import pytest
from gltf_files import Glb, build
from meshes import DOME, FACES, VERTICES, assert_close, shift

OLD = {"smile": 0.1 * VERTICES, "blink": 0.2 * VERTICES[:, [2, 0, 1]]}
RIGGED = DOME | {"shapes": [{"name": name, "deltas": deltas} for name, deltas in OLD.items()]}
LIFT = np.tile([0, 0, 0.5], (len(VERTICES), 1))
EXPECTED = {
    None: {"smile": LIFT, "blink": OLD["blink"], "smile.original": OLD["smile"]},
    "replace": {"smile": LIFT, "blink": OLD["blink"]},
    "keep": OLD,
}
FORMATS = ["json", "glb", "gltf", "fbx"]


def convert(server, mesh, format):
    return server.get(f"/v1/meshes/{server.upload(mesh)}", query={"format": format}).ok().body


def assert_shapes(server, file, expected):
    found = {shape["name"]: shape["deltas"] for shape in json.loads(convert(server, file, "json"))["shapes"]}
    assert list(found) == list(expected)
    for name, deltas in expected.items():
        assert_close(found[name], deltas, 1e-5)


def lift(server, mesh, name="smile", height=0.5, **fields):
    return server.multipart(
        "/v1/deform", {"mesh": mesh, "request": shift([0, 0, height]) | {"as_shape": name} | fields}
    )


@pytest.mark.parametrize("existing", EXPECTED)
@pytest.mark.parametrize("given, format", [*zip(FORMATS, FORMATS), ("json", "glb"), ("glb", "json"), ("glb", "fbx")])
def test_each_choice_in_each_format(server, given, format, existing):
    reply = lift(server, convert(server, RIGGED, given), format=format, existing=existing).ok()
    assert_shapes(server, reply.body, EXPECTED[existing])
    report = json.loads(reply.headers["Facewarp-Report"])
    assert report["existing_shapes"] == ["smile"] and report["settings"]["existing"] == (existing or "backup")


@pytest.mark.parametrize("format", FORMATS)
def test_the_first_backup_outlasts_later_runs(server, format):
    once = lift(server, convert(server, RIGGED, format), height=0.1).ok().body
    assert_shapes(server, lift(server, once).ok().body, EXPECTED[None])


@pytest.mark.parametrize(
    "path, fields",
    [
        ("blend", {"sources": [{"mesh": {"vertices": VERTICES + LIFT}}], "as_shape": "smile"}),
        ("refit", {"before": DOME, "after": {"vertices": VERTICES + LIFT}, "as_shape": "smile"}),
        ("transfer", {"source": DOME | {"shapes": [{"name": "smile", "deltas": LIFT}]}, "format": "json"}),
    ],
)
def test_every_operation_that_adds_a_shape(server, path, fields):
    for existing, expected in EXPECTED.items():
        assert_shapes(
            server, server.post(f"/v1/{path}", {"mesh": RIGGED, "existing": existing, **fields}).ok().body, expected
        )


def test_the_backup_wins_over_a_new_shape_of_its_name(server):
    source = DOME | {"shapes": [{"name": name, "deltas": LIFT} for name in ("smile.original", "smile")]}
    reply = server.post("/v1/transfer", {"mesh": RIGGED, "source": source, "format": "json"})
    assert_shapes(server, reply.ok().body, EXPECTED[None])


def test_a_free_name_is_not_reported(server):
    assert "existing_shapes" not in lift(server, RIGGED, "frown").json()["report"]


def test_a_vrms_backup_keeps_the_artists_normals_and_gets_no_expression(server):
    triangles = np.array([[a, b, c, a, c, d] for a, b, c, d in FACES]).ravel()
    normals = np.tile([0.0, 0, 1], (len(VERTICES), 1))
    face = {"attributes": {"POSITION": 0, "NORMAL": 2}, "indices": 1, "targets": [{"POSITION": 3, "NORMAL": 4}]}
    happy = {"preset": {"happy": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 1}]}}}
    vrm = build(
        [VERTICES, triangles, normals, *OLD.values()],
        nodes=[{"mesh": 0}],
        meshes=[{"primitives": [face], "weights": [0.5], "extras": {"targetNames": ["smile"]}}],
        extensionsUsed=["VRMC_vrm"],
        extensions={"VRMC_vrm": {"expressions": happy}},
    )
    result = Glb(lift(server, vrm).ok().body)
    [mesh] = result.json["meshes"]
    new, backup = mesh["primitives"][0]["targets"]
    assert mesh["extras"]["targetNames"] == ["smile", "smile.original"] and mesh["weights"] == [0.5, 0]
    assert_close(result.accessor(new["POSITION"]), LIFT)
    assert_close([result.accessor(backup[name]) for name in ("POSITION", "NORMAL")], list(OLD.values()))
    expressions = result.json["extensions"]["VRMC_vrm"]["expressions"]
    assert expressions["preset"] == happy["preset"] and list(expressions["custom"]) == ["smile"]


def test_many_names_fit_the_header_and_stand_whole_in_the_body(server):
    names = [f"{number:03}{'é' * 120}" for number in range(40)]
    mesh = DOME | {"shapes": [{"name": name, "deltas": LIFT} for name in names]}
    reply = server.post("/v1/transfer", {"mesh": mesh, "source": mesh, "format": "json"})
    assert reply.json()["report"]["existing_shapes"] == names and len(reply.headers["Facewarp-Report"]) < 2100


def test_a_new_delta_beyond_the_range_is_refused(server):
    far = {"mesh": {"vertices": [[-9e29, 0, 0]]}, "sources": [{"mesh": {"vertices": [[9e29, 0, 0]]}}]}
    assert_close(server.post("/v1/blend", far).vertices() / 1e29, [[9, 0, 0]])
    server.post("/v1/blend", far | {"as_shape": "far"}).problem(422, '"far"', "1e30", code="unsolvable")


@pytest.mark.parametrize("format", FORMATS)
def test_an_own_shape_that_is_stretched_beyond_the_range_is_refused(server, format):
    mesh = DOME | {"shapes": [{"name": "huge", "deltas": 9e29 * VERTICES}]}
    grow = {"landmarks": [0, 8, 40, 80], "targets": 3 * VERTICES[[0, 8, 40, 80]], "kernel": "thin_plate"}
    server.post("/v1/deform", {"mesh": mesh, "format": format, **grow}).problem(422, '"huge"', "1e30")
