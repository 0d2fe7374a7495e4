"""The surface kernel against SciPy's sparse solver, on meshes as they come, and auto's choice of it."""

import numpy as np
import pytest
import scipy.sparse as sp
from meshes import assert_close, grid, obj_text, warning_codes
from scipy.sparse.linalg import splu
from scipy.spatial.distance import pdist
from scipy.special import k1

SIDE = 15
POINTS, QUADS = grid(SIDE, 0.5)
MARKS = [17, 26, 64, 70, 100, 112, 140, 153, 190, 205]
MOVES = np.random.default_rng(3).normal(0, 0.03, (len(MARKS), 3))


def fans(quads):
    return np.array(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


TRIANGLES = fans(QUADS)


def picks(vertices, count):
    return sp.identity(count, format="csr")[vertices]


def solved(points, triangles, anchors, moves, c, smoothing=0.0, terms=0):
    """The field, with the stiffness made from each triangle's gradients. `anchors` is landmarks x vertices."""
    count, corners = len(points), points[triangles]
    edges = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) / 2
    local = edges @ edges.transpose(0, 2, 1) / (4 * areas[:, None, None])
    places = np.repeat(triangles, 3, axis=1).ravel(), np.tile(triangles, 3).ravel()
    mass = np.bincount(triangles.ravel(), np.repeat(areas / 3, 3)) / c**2
    factor = splu((sp.coo_matrix((local.ravel(), places)) + sp.diags(mass)).tocsc())
    green = 4 * np.pi * factor.solve(mass[:, None] * factor.solve(anchors.T.toarray()))
    basis = np.column_stack([np.ones(count), points])[:, :terms]
    side = anchors @ basis
    system = np.block([[anchors @ green + smoothing * np.eye(len(moves)), side], [side.T, np.zeros((terms, terms))]])
    return np.hstack([green, basis]) @ np.linalg.solve(system, np.vstack([moves, np.zeros((terms, 3))]))


EXPECTED = solved(POINTS, TRIANGLES, picks(MARKS, len(POINTS)), MOVES, 0.3)


def mouth():
    """A sheet with a slit along its middle row, whose lips touch. Returns it and a vertex of each lip."""
    lower = SIDE * (SIDE // 2) + np.arange(3, SIDE - 3)
    upper = len(POINTS) + np.arange(len(lower))
    renumbered = np.arange(len(POINTS))
    renumbered[lower] = upper
    is_above = POINTS[TRIANGLES, 1].mean(axis=1) > 0
    points = np.vstack([POINTS, POINTS[lower] + [0, 1e-3, 0]])
    return points, np.where(is_above[:, None], renumbered[TRIANGLES], TRIANGLES), [lower[4], upper[4]]


def with_ball(centre):
    """The sheet and a small octahedron, whose vertices come last."""
    corners = np.vstack([np.eye(3), -np.eye(3)])
    faces = np.array([[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]])
    return np.vstack([POINTS, centre + 0.05 * corners]), np.vstack([TRIANGLES, faces + len(POINTS)])


@pytest.fixture
def deform(server):
    def post(points=POINTS, faces=TRIANGLES, **fields):
        request = {"landmarks": MARKS, "displacements": MOVES, "kernel": "surface", "c": 0.3, "precision": 17, **fields}
        request = {name: value for name, value in request.items() if value is not None}
        return server.multipart("/v1/deform", {"mesh": obj_text(points, faces), "request": request, "format": "json"})

    return post


def settings(reply):
    return reply.json()["report"]["settings"]


@pytest.mark.parametrize("smoothing", [0, 0.1])
@pytest.mark.parametrize(("polynomial", "terms"), [("none", 0), ("constant", 1), ("affine", 4)])
def test_it_matches_scipy(deform, polynomial, terms, smoothing):
    expected = solved(POINTS, TRIANGLES, picks(MARKS, len(POINTS)), MOVES, 0.3, smoothing, terms)
    assert_close(deform(polynomial=polynomial, smoothing=smoothing).vertices(), POINTS + expected, 1e-10)


def test_on_a_plane_it_is_the_matern_function(deform):
    points, quads = grid(101)
    field = deform(points, quads, landmarks=[5100], displacements=[[0, 0, 1]], c=0.15).vertices()[5105:5130, 2]
    r = points[5105:5130, 0] / 0.15
    assert_close(field, r * k1(r), 0.01)


def test_landmarks_inside_triangles_and_as_positions(deform):
    chosen, weights = [30, 150, 300], [0.2, 0.3, 0.5]
    anchors = sum(weight * picks(TRIANGLES[chosen, k], len(POINTS)) for k, weight in enumerate(weights))
    expected = POINTS + solved(POINTS, TRIANGLES, anchors, MOVES[:3], 0.3)
    for landmarks in [{"triangle": t, "barycentric": weights} for t in chosen], anchors @ POINTS:
        assert_close(deform(landmarks=landmarks, displacements=MOVES[:3]).vertices(), expected, 1e-9)


def test_a_table_too_large_to_keep_gives_the_same_field(deform):
    points, quads = grid(120, 0.5)
    marks = np.arange(0, len(points), 23)
    assert len(points) * len(marks) * 8 > 64 << 20
    moves = 0.05 * np.sin(3 * points[marks])
    expected = solved(points, fans(quads), picks(marks, len(points)), moves, 0.1)
    assert_close(deform(points, quads, landmarks=marks, displacements=moves, c=0.1).vertices(), points + expected, 1e-9)


def test_a_soup_of_triangles_is_one_surface(deform):
    corners = TRIANGLES.ravel()
    marks = [int(np.flatnonzero(corners == mark)[-1]) for mark in MARKS]
    reply = deform(POINTS[corners], np.arange(len(corners)).reshape(-1, 3), landmarks=marks)
    assert_close(reply.vertices(), (POINTS + EXPECTED)[corners], 1e-10)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_do_not_matter(deform, unit):
    scaled = deform(POINTS * unit, displacements=MOVES * unit, c=None)
    assert_close(scaled.vertices() / unit, deform(c=None).vertices(), 1e-9)


def test_faulty_triangles_and_unused_vertices(deform):
    count = len(POINTS)
    points = np.vstack([POINTS, (POINTS[0] + POINTS[1]) / 2, POINTS[3] + [0, 0, 0.1], [0, 0, 0.6], [3, 3, 3]])
    faces = [*TRIANGLES, [0, count, 1], [5, 5, 6], [3, 3 + SIDE, count + 1], TRIANGLES[0]]
    moves = np.vstack([MOVES, [0, 0.02, 0]])
    reply = deform(points, faces, landmarks=[*MARKS, count + 3], displacements=moves)
    field = reply.vertices() - points
    assert_close(field[[*MARKS, count + 3]], moves, 1e-10)
    assert_close(field[4 * SIDE : count], EXPECTED[4 * SIDE :], 2e-3)
    assert "ill_conditioned" not in warning_codes(reply)


def test_extreme_widths(deform):
    spikes = np.zeros_like(POINTS)
    spikes[MARKS] = MOVES
    assert_close(deform(c=1e-30).vertices(), POINTS + spikes, 1e-12)
    deform(c=1e30).problem(422, "smaller c", code="ill_conditioned")
    assert_close(deform(c=1e30, landmarks=[0], displacements=[[0, 0, 1]]).vertices(), POINTS + [0, 0, 1], 1e-3)


def test_lips_part_and_a_straight_line_kernel_says_that_it_cannot(deform):
    points, triangles, lips = mouth()
    request = {"landmarks": lips, "displacements": [[0, -0.1, 0], [0, 0.1, 0]]}
    reply = deform(points, triangles, kernel=None, **request)
    expected = solved(points, triangles, picks(lips, len(points)), request["displacements"], 0.3)
    assert_close(reply.vertices(), points + expected, 1e-10)
    assert settings(reply)["kernel"] == "surface" and warning_codes(reply) == []
    warnings = deform(points, triangles, kernel="layered", **request).json()["report"]["warnings"]
    detail = {warning["code"]: warning["detail"] for warning in warnings}["landmarks_pulled_apart"]
    assert "landmarks 0 and 1 end up 201 times" in detail and "surface" in detail


def test_landmarks_in_one_place_on_two_sheets_are_distinct(deform):
    crossing = POINTS[:, [2, 1, 0]] - POINTS[112, [2, 1, 0]] + POINTS[112]
    points, marks = np.vstack([POINTS, crossing]), [112, 112 + len(POINTS)]
    reply = deform(points, np.vstack([TRIANGLES, TRIANGLES + len(POINTS)]), landmarks=marks, displacements=MOVES[:2])
    assert_close((reply.vertices() - points)[marks], MOVES[:2], 1e-10)
    deform(landmarks=[112, 112], displacements=MOVES[:2]).problem(422, "0", "1", code="conflicting_landmarks")


def test_a_click_goes_to_the_skin_and_a_vertex_stays_on_its_piece(deform):
    points, triangles = with_ball(POINTS[112] + [0, 0, 0.06])
    clicks = POINTS[MARKS].copy()
    clicks[MARKS.index(112)] = points[-1]
    assert_close(deform(points, triangles, landmarks=clicks).vertices()[: len(POINTS)], POINTS + EXPECTED, 1e-10)
    field = deform(points, triangles, landmarks=[*MARKS, len(POINTS)], displacements=[*MOVES, [0, 0, 1]]).vertices()
    assert_close((field - points)[: len(POINTS) + 1], [*EXPECTED, [0, 0, 1]], 1e-10)


def test_a_ball_goes_along_and_keeps_its_shape(deform):
    points, triangles = with_ball(POINTS[112] - [0, 0, 0.06])
    moves = MOVES + [0.2, 0, 0]
    ball = deform(points, triangles, displacements=moves).vertices()[-6:]
    assert_close(pdist(ball), pdist(points[-6:]), 1e-9)
    assert_close((ball - points[-6:]).mean(axis=0), [0.2, 0, 0], 0.08)


def test_two_landmarks_leave_the_far_side_still(deform):
    reply = deform(landmarks=[16, 18], displacements=[[0, 0, 0.1]] * 2, kernel=None, c=None)
    assert_close(reply.vertices()[-5 * SIDE :], POINTS[-5 * SIDE :], 1e-5)
    assert deform(landmarks=[16, 18], displacements=[[0, 0, 0.1]] * 2, **settings(reply)).body == reply.body


CROWD = [{"triangle": 200, "barycentric": row} for row in np.vstack([np.eye(3), [0.2, 0.3, 0.5]]).tolist()]


def test_what_the_surface_cannot_do_is_refused(deform):
    deform(faces=[]).problem(422, "needs faces")
    deform(faces=[[0, 0, 1]]).problem(422, "needs faces")
    deform(landmarks=CROWD, displacements=MOVES[:4]).problem(422, "landmark 3", "triangle", "smoothing")
    deform(landmarks=CROWD, displacements=MOVES[:4], smoothing=0.01).ok()


@pytest.mark.parametrize(
    "fields",
    [
        {"faces": []},
        {"faces": [[0, 0, 1]]},
        {"landmarks": POINTS[MARKS] + [0, 0, 0.2]},
        {"landmarks": CROWD, "displacements": MOVES[:4]},
        {"landmarks": POINTS[112] + [[0, 0, 0.01], [0, 0, 0.02]], "displacements": MOVES[:2]},
        {"layers": 3},
    ],
)
def test_auto_falls_back_to_layered(deform, fields):
    assert deform(kernel="auto", **fields).ok().body == deform(kernel="layered", **fields).body


def test_the_cache_knows_the_faces_but_not_the_targets(deform):
    replies = [deform(c=0.31), deform(c=0.31, displacements=2 * MOVES), deform(c=0.31, faces=TRIANGLES[2:])]
    assert [reply.ok().headers["Facewarp-Cache"] for reply in replies] == ["miss", "hit", "miss"]


def test_each_frame_of_a_take_is_a_deform(server, deform):
    points, triangles = with_ball(POINTS[112] - [0, 0, 0.06])
    moves = np.random.default_rng(4).normal(0, 0.05, (40, len(MARKS), 3))
    request = {"landmarks": MARKS, "frames": POINTS[MARKS] + moves, "c": 0.3, "polynomial": "constant", "first": 13}
    reply = server.multipart("/v1/animate", {"mesh": obj_text(points, triangles), "request": request, "format": "f32"})
    expected = [
        deform(points, triangles, displacements=frame, polynomial="constant").vertices() for frame in moves[13:]
    ]
    assert_close(reply.vertices(), np.vstack(expected))
