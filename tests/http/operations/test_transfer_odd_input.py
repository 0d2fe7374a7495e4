"""Input to /v1/transfer that is no ordinary head."""

import numpy as np
import pytest
from meshes import DOME, LANDMARKS, VERTICES, assert_close, grid, warning_codes
from transfer_heads import NO_LANDMARKS, SOURCE, TARGET, shape_list, shapes_of, transfer, worst_error

TRIANGLE = {"vertices": np.eye(3), "faces": [[0, 1, 2]]}
SHEET = dict(zip(("vertices", "faces"), grid(9)))
LIFT = VERTICES[:, 2:] * (0, 0, 0.1)


def onto_itself(server, mesh, deltas, marks):
    source = {**mesh, "shapes": shape_list({"a": deltas})}
    return transfer(server, source=source, mesh=mesh, source_landmarks=marks, landmarks=marks)


@pytest.mark.parametrize(
    "mesh, marks",
    [(TRIANGLE, None), (TRIANGLE, [0, 1, 2]), (SHEET, None), (SHEET, LANDMARKS), (DOME, LANDMARKS * 30)],
    ids=["triangle", "marked triangle", "sheet", "marked sheet", "repeated landmarks"],
)
def test_simple_surfaces_get_their_own_motion_back(server, mesh, marks):
    deltas = 0.1 * mesh["vertices"][:, ::-1]
    assert_close(shapes_of(onto_itself(server, mesh, deltas, marks))["a"], deltas, 2e-3)


@pytest.mark.parametrize("marks", [None, LANDMARKS], ids=["overlapping", "marked"])
@pytest.mark.parametrize("scale, offset", [(1e-20, 0), (1e20, 0), (1, 1e9)])
def test_extreme_coordinates(server, scale, offset, marks):
    reply = onto_itself(server, {**DOME, "vertices": scale * VERTICES + offset}, scale * LIFT, marks)
    assert_close(shapes_of(reply)["a"] / scale, LIFT, 1e-3)


@pytest.mark.parametrize("has_landmarks", [True, False])
def test_heads_forty_orders_of_magnitude_apart(server, has_landmarks):
    huge = TARGET.moved(1e20)
    marks = {"landmarks": huge.clicks} if has_landmarks else NO_LANDMARKS
    reply = transfer(server, source=SOURCE.moved(1e-20).rig(), mesh=huge.mesh(), **marks)
    assert worst_error(shapes_of(reply), huge.shapes) < 0.3


@pytest.mark.parametrize("size", [0, 1e-25, 1e6, 1e25])
def test_deltas_of_any_size(server, size):
    assert_close(shapes_of(onto_itself(server, DOME, size * LIFT, LANDMARKS))["a"], size * LIFT, max(size, 1e-3) * 1e-3)


def clutter(kind):
    """Points, and triangles that count from the first of them."""
    random = np.random.default_rng(0)
    if kind == "unused vertices":
        return np.vstack([random.normal(0, 8, (50, 3)), [[1e12, 0, 0]]]), np.zeros((0, 3), int)
    if kind == "degenerate triangles":
        return np.outer([0, 1, 2, 2], [1.0, 0, 0]), np.array(
            [[0, 1, 2], [0, 0, 0], [1, 2, 3], [-9, -9, -900], [-5, -5, -5]]
        )
    if kind == "a distant piece":
        return np.eye(3) + 1e9, np.array([[0, 1, 2]])
    points = random.normal(0, 8, (3000, 1, 3)) + random.normal(0, 0.1, (3000, 3, 3))
    return points.reshape(-1, 3), np.arange(9000).reshape(-1, 3)


@pytest.mark.parametrize(
    "kind",
    ["unused vertices", "degenerate triangles", "a distant piece", "loose pieces"],
)
def test_clutter_does_not_spoil_the_face(server, kind):
    points, triangles = clutter(kind)

    def cluttered(head):
        faces = np.vstack([head.triangles, triangles + len(head.points)])
        return {"vertices": np.vstack([head.points, points]), "faces": faces}

    padded = {name: np.vstack([deltas, 0 * points]) for name, deltas in SOURCE.shapes.items()}
    source = {**cluttered(SOURCE), "shapes": shape_list(padded)}
    shapes = shapes_of(transfer(server, source=source, mesh=cluttered(TARGET), precision=6))
    assert worst_error({name: deltas[: len(TARGET.points)] for name, deltas in shapes.items()}, TARGET.shapes) < 0.3


@pytest.mark.parametrize("faces", [[], [[0, 1, 2]]], ids=["unused vertices", "triangle"])
def test_a_far_piece_moves_no_more_than_the_face(server, faces):
    points = np.vstack([TARGET.points, np.eye(3) + (0, -100, 300)])
    faces = np.vstack([TARGET.triangles, len(TARGET.points) + np.array(faces, int).reshape(-1, 3)])
    moves = np.linalg.norm(shapes_of(transfer(server, mesh={"vertices": points, "faces": faces}))["jaw_open"], axis=1)
    assert moves[-3:].max() <= moves[:-3].max()


def test_a_flat_sheet_can_wear_a_face(server):
    points, faces = grid(41)
    reply = transfer(server, mesh={"vertices": 10 * points, "faces": faces}, landmarks=TARGET.clicks * (1, 1, 0))
    for name, deltas in shapes_of(reply).items():
        assert np.abs(deltas).max() < 1.5 * np.abs(TARGET.shapes[name]).max()
    chin = np.linalg.norm(10 * points - TARGET.points[TARGET.marks["chin"]], axis=1).argmin()
    assert shapes_of(reply)["jaw_open"][chin, 1] < -1


def test_three_landmarks_get_a_warning(server):
    assert warning_codes(onto_itself(server, DOME, LIFT, [0, 8, 76])) == ["few_landmarks"]


def test_ten_thousand_landmarks(server):
    random = np.random.default_rng(0)
    spots = zip(random.integers(128, size=10_000).tolist(), random.dirichlet([1, 1, 1], 10_000))
    marks = [{"triangle": triangle, "barycentric": weights} for triangle, weights in spots]
    assert_close(shapes_of(onto_itself(server, DOME, LIFT, marks))["a"], LIFT, 1e-3)


@pytest.mark.parametrize(
    "changes",
    [
        {"mesh": TRIANGLE, **NO_LANDMARKS},
        {"mesh": TRIANGLE},
        {"source": {**TRIANGLE, "shapes": shape_list({"a": np.eye(3)})}, "source_landmarks": SOURCE.clicks},
        {"landmarks": TARGET.clicks * 1e-20},
        {"landmarks": TARGET.clicks * 1e20},
        {"landmarks": TARGET.clicks + 1000},
        {"landmarks": np.random.default_rng(0).permutation(TARGET.clicks)},
    ],
)
def test_nonsense_is_refused_or_gets_a_warning(server, changes):
    reply = transfer(server, **changes)
    if reply.status == 200:
        assert shapes_of(reply) and warning_codes(reply)
    else:
        reply.problem(422, "landmarks")
