"""Every form of weights. On a flat sheet the distance along the surface is the straight one."""

import numpy as np
import pytest
from meshes import assert_close, grid, obj_text

VERTICES, FACES = grid(21)
COUNT = len(VERTICES)
SHEET = {"vertices": VERTICES, "faces": FACES}
MIDDLE, RIGHT, LEFT = 220, 226, 214


def smoothstep(u):
    u = np.clip(u, 0, 1)
    return 3 * u**2 - 2 * u**3


def puff(vertex, radius=0.5):
    return smoothstep(1 - np.linalg.norm(VERTICES - VERTICES[vertex], axis=1) / radius)


def stroke(*points, **fields):
    return {"points": points, "radius": 0.5, **fields}


@pytest.fixture
def weigh(server):
    return lambda weights, mesh=SHEET: server.post("/v1/weights", {"mesh": mesh, "weights": weights}).json()["weights"]


@pytest.mark.parametrize(
    "weights, expected",
    [
        (-1.25, np.full(COUNT, -1.25)),
        (np.linspace(-2, 2, COUNT), np.linspace(-2, 2, COUNT)),
        ({"weights": np.linspace(-2, 2, COUNT)}, np.linspace(-2, 2, COUNT)),
        ({"indices": [2, 0], "values": [3, -1]}, [-1, 0, 3] + [0] * (COUNT - 3)),
        ({"indices": [], "values": [], "default": 0.5}, np.full(COUNT, 0.5)),
        ({"half": "+x", "width": 0.7}, smoothstep(0.5 + VERTICES[:, 0] / 0.7)),
        ({"half": "-x", "width": 0.7}, 1 - smoothstep(0.5 + VERTICES[:, 0] / 0.7)),
        ({"half": "+y"}, 0.5 + 0.5 * np.sign(VERTICES[:, 1])),
        ({"strokes": []}, np.zeros(COUNT)),
    ],
)
def test_exact_forms(weigh, weights, expected):
    assert_close(weigh(weights), expected, 1e-11)


@pytest.mark.parametrize(
    "group, expected", [("lip", [1, 1, 1, 0, 0]), ("skin", [1, 1, 1, 1, 0]), ("é", [0, 1, 1, 1, 0])]
)
def test_groups_and_materials(weigh, group, expected):
    text = obj_text(VERTICES[:5]).decode() + "usemtl skin\ng lip upper\nf 1 2 3\ng é\nf 2 3 4\n"
    assert weigh({"group": group}, {"obj": text}) == expected


def test_several_groups(server, weigh):
    mesh = {"obj": obj_text(VERTICES[:7]).decode() + "g a\nf 1 2 3\ng b\nf 3 4 5\ng c\nf 5 6 7\n"}
    assert weigh({"group": ["a", "b"]}, mesh) == [1, 1, 1, 1, 1, 0, 0]
    assert weigh({"group": ["c", "a", "c"]}, mesh) == [1, 1, 1, 0, 1, 1, 1]
    for group, status, words in (["a", "d"], 422, '"d"'), ([], 400, "one or more"), (["a", 1], 400, "group[1]"):
        server.post("/v1/weights", {"mesh": mesh, "weights": {"group": group}}).problem(status, words)


@pytest.mark.parametrize(
    "strokes, expected",
    [
        ([stroke(MIDDLE)], 0.25 * puff(MIDDLE)),
        ([stroke([0, 0, 0.2], flow=1)], puff(MIDDLE)),
        ([stroke(MIDDLE, RIGHT, flow=0.75), stroke(MIDDLE, flow=0.75)], 1.5 * puff(MIDDLE) + 0.75 * puff(RIGHT)),
        ([stroke(RIGHT, flow=1, mirror="x")], puff(RIGHT) + puff(LEFT)),
        ([stroke(MIDDLE, flow=1, mirror="x")], puff(MIDDLE)),
        (
            [stroke(RIGHT, flow=1, mirror={"origin": VERTICES[RIGHT] / 2, "normal": [-3, 0, 0]})],
            np.maximum(puff(RIGHT), puff(MIDDLE)),
        ),
        ([stroke(MIDDLE, MIDDLE, flow=0.5, ceiling=0.6)], np.minimum(0.6, puff(MIDDLE))),
        ([stroke(MIDDLE, flow=1), stroke(MIDDLE, flow=1, ceiling=1e-3)], puff(MIDDLE)),
        ([stroke(MIDDLE, flow=1), stroke(RIGHT, flow=1, mode="erase")], np.maximum(0, puff(MIDDLE) - puff(RIGHT))),
    ],
)
@pytest.mark.parametrize("mesh", [SHEET, {"vertices": VERTICES}], ids=["sheet", "cloud"])
def test_strokes(weigh, mesh, strokes, expected):
    if "faces" not in mesh:
        strokes = [{**item, "points": [p if np.isscalar(p) else MIDDLE for p in item["points"]]} for item in strokes]
    assert_close(weigh({"strokes": strokes}, mesh), expected, 0.03)


def test_smoothing_spreads_a_spike(weigh):
    weights = weigh({"strokes": [stroke(MIDDLE, radius=0.01, flow=1), stroke(MIDDLE, flow=0.5, mode="smooth")]})
    assert weights[MIDDLE] == pytest.approx(0.5)
    assert 0 < weights[MIDDLE + 1] < 0.5 and weights[RIGHT] == 0


def test_paint_does_not_jump_a_gap(weigh):
    lips = {"vertices": [*VERTICES, *(VERTICES + [0, 0, 0.01])], "faces": [*FACES, *(np.array(FACES) + COUNT)]}
    weights = weigh({"strokes": [stroke(MIDDLE)]}, lips)
    assert weights[MIDDLE] == 0.25 and not any(weights[COUNT:])


@pytest.mark.parametrize(
    "weights, status, words",
    [
        (None, 400, ["weights"]),
        (True, 400, ["weights"]),
        ([1, 2], 422, ["2", str(COUNT)]),
        ({"indices": [COUNT], "values": [1]}, 422, ["weights.indices[0]"]),
        ({"indices": [1, 1], "values": [1, 2]}, 400, ["weights.indices[1]"]),
        ({"indices": [1], "values": []}, 400, ["weights.values"]),
        ({"group": "nose"}, 422, ["nose"]),
        ({"half": "left"}, 400, ["+x"]),
        ({"strokes": [{"points": [0]}]}, 400, ["strokes[0].radius"]),
        ({"half": "+x", "group": "skin"}, 400, ["both group and half"]),
        ([stroke(0)], 400, ['{"strokes": [']),
        ({"strokes": [stroke(0, mode="blur")]}, 400, ["mode", "smooth"]),
    ],
)
def test_refusals_name_the_cause(server, weights, status, words):
    server.post("/v1/weights", {"mesh": SHEET, "weights": weights}).problem(status, *words)


def test_warnings_about_the_mesh_are_passed_on(server):
    mesh = {"obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1/1 2/1 3/1\n"}
    reply = server.post("/v1/weights", {"mesh": mesh, "weights": 1}).json()
    assert [warning["code"] for warning in reply["warnings"]] == ["missing_attribute"]


LASH = [VERTICES[MIDDLE], VERTICES[MIDDLE] + [0.01, 0, 0], VERTICES[MIDDLE] + [0, 0, 0.1]]
LID = {"vertices": np.r_[VERTICES, LASH], "faces": [*np.asarray(FACES).tolist(), [COUNT, COUNT + 1, COUNT + 2]]}


@pytest.mark.parametrize("point", [MIDDLE, LASH[2]])
def test_a_lash_takes_the_paint_of_its_root_and_does_not_catch_a_position(weigh, point):
    weights = weigh({"strokes": [stroke(point, flow=1)]}, LID)
    assert_close(weights[:COUNT], puff(MIDDLE), 0.02)
    assert_close(weights[COUNT::2], [1, 1])


def test_paint_that_a_lash_took_can_be_erased_from_it(weigh):
    weights = weigh({"strokes": [stroke(MIDDLE, flow=1), stroke(COUNT + 2, flow=1, mode="erase")]}, LID)
    assert_close([weights[MIDDLE], weights[-1]], [1, 0])


def test_a_brush_reaches_across_slivers_whose_corners_are_out_of_reach(weigh):
    vertices = np.array([[-9, 0, 0], [9, 0, 0], [0, 0.1, 0], [9, -0.1, 0], [0, -0.2, 0], [-9, -0.1, 0]])
    mesh = {"vertices": vertices, "faces": [[0, 1, 2], [0, 3, 1], [0, 5, 3], [5, 4, 3]]}
    weights = weigh({"strokes": [stroke(2, flow=1)]}, mesh)
    assert_close(weights, smoothstep(1 - np.linalg.norm(vertices - vertices[2], axis=1) / 0.5))


def test_a_reply_is_itself_weights(server, weigh):
    reply = server.post("/v1/weights", {"mesh": SHEET, "weights": {"half": "+x", "width": 0.7}})
    expected = smoothstep(0.5 + VERTICES[:, 0] / 0.7)
    assert_close(weigh(reply.json()), expected)
    as_file = server.multipart("/v1/weights", {"mesh": SHEET, "weights": ("left.json", reply.body)})
    assert_close(as_file.json()["weights"], expected)


@pytest.mark.parametrize("point, codes", [([30, 20, 0], ["far_landmark"]), ([0.3, 0.2, 0], [])])
def test_a_stroke_in_other_units_gets_a_warning(server, point, codes):
    reply = server.post("/v1/weights", {"mesh": SHEET, "weights": {"strokes": [stroke(point)]}})
    assert [warning["code"] for warning in reply.json()["warnings"]] == codes
