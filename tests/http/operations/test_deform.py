"""/v1/deform against SciPy and the formulas of the API."""

import json

import numpy as np
import pytest
from meshes import DOME, FACES, LANDMARKS, MOVES, VERTICES, assert_close, grid, obj_text, shift, warning_codes
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

CENTRES = VERTICES[LANDMARKS]
TARGETS = CENTRES + MOVES
DEGREES = {"none": -1, "constant": 0, "affine": 1}
TURN = Rotation.from_rotvec([0.3, -0.5, 0.2])


def field(moves=MOVES, centres=CENTRES, at=VERTICES):
    return RBFInterpolator(centres, moves, kernel="cubic")(at)


def named(locations, key):
    return [{key: location, "name": f"point {i}"} for i, location in enumerate(locations)]


@pytest.fixture
def deform(server):
    def post(**fields):
        request = {"mesh": DOME, "landmarks": LANDMARKS, "targets": TARGETS, "kernel": "cubic", **fields}
        return server.post("/v1/deform", {name: value for name, value in request.items() if value is not None})

    return post


@pytest.mark.filterwarnings("ignore:`degree`")
@pytest.mark.parametrize("polynomial, smoothing", [(None, 0), (None, 0.05), ("constant", 0), ("affine", 0.01)])
@pytest.mark.parametrize(
    "kernel, c, default",
    [
        ("gaussian", 0.7, "none"),
        ("multiquadric", 0.7, "constant"),
        ("inverse_multiquadric", 0.7, "none"),
        ("linear", None, "affine"),
        ("thin_plate", None, "affine"),
        ("cubic", None, "affine"),
    ],
)
def test_kernels_match_scipy(deform, kernel, c, default, polynomial, smoothing):
    expected = RBFInterpolator(
        CENTRES,
        MOVES,
        kernel=kernel.replace("plate", "plate_spline"),
        epsilon=1 / (c or 1),
        degree=DEGREES[polynomial or default],
        smoothing=smoothing,
    )(VERTICES)
    reply = deform(kernel=kernel, c=c, polynomial=polynomial, smoothing=smoothing, precision=17)
    assert_close(reply.vertices(), VERTICES + expected, 1e-10)


@pytest.mark.parametrize(
    "fields, h",
    [
        ({"kernel": "wendland", "c": 1.1}, lambda r: np.maximum(0, 1 - r / 1.1) ** 4 * (4 * r / 1.1 + 1)),
        (
            {"kernel": "layered", "c": 2, "layers": 3},
            lambda r: sum(np.exp(-(4**k) * r * r / 4) / 2**k for k in range(3)),
        ),
    ],
)
def test_kernels_match_their_formulas(deform, fields, h):
    expected = h(cdist(VERTICES, CENTRES)) @ np.linalg.solve(h(cdist(CENTRES, CENTRES)), MOVES)
    assert_close(deform(**fields, precision=17).vertices(), VERTICES + expected, 1e-10)


def test_every_kernel_meets_its_landmarks_and_its_settings_repeat_the_result(server, deform):
    for kernel in [None, *server.get("/v1/info").json()["kernels"]]:
        first = deform(kernel=kernel, precision=17)
        report = first.json()["report"]
        assert_close(first.vertices()[LANDMARKS], TARGETS)
        assert report["settings"]["kernel"] != "auto"
        assert report["condition"] >= 1 and report["residual"] < 1e-6 and report["flipped_triangles"] == 0
        assert deform(**report["settings"], precision=17).json()["vertices"] == first.json()["vertices"], kernel


@pytest.mark.parametrize(
    "fields",
    [
        {"targets": None, "displacements": MOVES},
        {"landmarks": CENTRES},
        {"landmarks": [float(i) for i in LANDMARKS]},
        {"landmarks": [{"vertex": i, "target": t} for i, t in zip(LANDMARKS, TARGETS)], "targets": None},
        {"landmarks": [{"position": p, "displacement": d} for p, d in zip(CENTRES, MOVES)], "targets": None},
        {"landmarks": named(LANDMARKS, "vertex"), "targets": named(TARGETS, "position")[::-1]},
        {"landmarks": named(LANDMARKS, "vertex")},
        {"landmarks": LANDMARKS + LANDMARKS[:2], "targets": [*TARGETS, *TARGETS[:2]]},
        {"reference": {"vertices": TARGETS[::-1]}, "targets": list(range(len(TARGETS)))[::-1]},
        {"reference": {"vertices": VERTICES + field(), "faces": FACES}, "targets": None},
        {"kernel": "Cubic"},
    ],
)
def test_ways_to_say_the_same(deform, fields):
    assert_close(deform(**fields).vertices(), VERTICES + field())


def test_triangles_count_polygons_as_fans(deform):
    fans = np.array([[face[0], face[k], face[k + 1]] for face in FACES for k in (1, 2)])
    triangles, barycentric = [0, 15, 41, 70, 112, 127], [0.2, 0.3, 0.5]
    landmarks = [{"triangle": i, "barycentric": barycentric} for i in triangles]
    reply = deform(landmarks=landmarks, targets=None, displacements=MOVES[:6])
    assert_close(reply.vertices(), VERTICES + field(MOVES[:6], barycentric @ VERTICES[fans[triangles]]))


def test_strength_and_weights_are_not_clamped(deform):
    weights = np.linspace(-1, 2, len(VERTICES))
    assert_close(deform(strength=1.25, weights=weights).vertices(), VERTICES + 1.25 * weights[:, None] * field())


def test_rigid_alignment_matches_scipy(deform):
    posed = TURN.apply(TARGETS) + [5, -3, 2]
    middle = CENTRES.mean(0)
    back = Rotation.align_vectors(CENTRES - middle, posed - posed.mean(0))[0]
    moves = back.apply(posed - posed.mean(0)) + middle - CENTRES
    assert_close(deform(targets=posed, align="rigid").vertices(), VERTICES + field(moves))


def test_similarity_removes_scale_too(deform):
    assert_close(deform(targets=40 * TURN.apply(CENTRES) + 7, align="similarity").vertices(), VERTICES)


@pytest.mark.parametrize("landmarks", [[40], [0, 80], [0, 2, 5, 8], [0, 8, 40, 72, 80]])
def test_landmarks_on_a_line_or_plane(deform, landmarks):
    flat = grid(9)[0]
    reply = deform(mesh={"vertices": flat}, landmarks=landmarks, targets=flat[landmarks] + [0, 0, 1])
    assert_close(reply.vertices(), flat + [0, 0, 1])


@pytest.mark.parametrize("scale, offset", [(1e-6, 0), (1e6, 0), (1, 1e6)])
def test_units_and_place_do_not_matter(deform, scale, offset):
    reply = deform(mesh={"vertices": VERTICES * scale + offset}, targets=TARGETS * scale + offset)
    assert_close((reply.vertices() - offset) / scale, VERTICES + field())


@pytest.mark.parametrize(
    "fields, code",
    [
        ({"targets": CENTRES * [-1, 1, 1]}, "inside_out"),
        ({"landmarks": [40], "targets": [[0.9, 0, 0.8]], "kernel": "wendland", "c": 0.3}, "flipped_triangles"),
        ({"landmarks": CENTRES * 100, "targets": TARGETS * 100}, "far_landmark"),
        ({"c": 1}, "unused_field"),
        ({"layers": 2}, "unused_field"),
    ],
)
def test_warnings(deform, fields, code):
    assert code in warning_codes(deform(**fields))
    assert warning_codes(deform()) == []


@pytest.mark.parametrize(
    "fields, status, words",
    [
        ({"mesh": None}, 400, ["mesh"]),
        ({"mesh": "head.obj"}, 400, ["mesh"]),
        ({"mesh": "0" * 64}, 404, ["mesh"]),
        ({"landmarks": []}, 400, ["landmarks"]),
        ({"targets": None}, 400, ["landmarks[0]"]),
        ({"displacements": MOVES}, 400, ["displacements", "targets"]),
        ({"targets": TARGETS[1:]}, 422, ["11", "12"]),
        ({"landmarks": [81, *LANDMARKS[1:]]}, 422, ["landmarks[0]", "81"]),
        ({"landmarks": [-1, *LANDMARKS[1:]]}, 422, ["landmarks[0]"]),
        ({"landmarks": [*LANDMARKS[:-1], LANDMARKS[3]]}, 422, ["3", "11"]),
        ({"landmarks": [{"triangle": 128, "barycentric": [1, 0, 0]}]}, 422, ["landmarks[0].triangle"]),
        ({"landmarks": [{"triangle": 1, "barycentric": [1, 1, 1]}]}, 400, ["barycentric"]),
        ({"kernel": "gaussian", "c": 1e5}, 422, ["smaller c", "smoothing"]),
        ({"kernel": "gauss"}, 400, ["kernel", "gaussian"]),
        ({"kernel": "gaussian", "c": 0}, 400, ["c must"]),
        ({"smoothing": -1}, 400, ["smoothing"]),
        ({"strength": 1e30, "weights": 1e30}, 422, ["strength"]),
    ],
)
def test_refusals_name_the_cause(deform, fields, status, words):
    deform(**fields).problem(status, *words)


def test_the_factorization_is_reused_for_other_targets_only(deform):
    steps = [
        ({}, "miss"),
        ({"targets": CENTRES - MOVES, "strength": 2}, "hit"),
        ({"c": 0.6124}, "miss"),
        ({"smoothing": 0.1}, "miss"),
        ({"polynomial": "affine"}, "miss"),
        ({"landmarks": CENTRES + 1e-9}, "miss"),
        ({}, "hit"),
    ]
    for fields, expected in steps:
        assert deform(**{"kernel": "gaussian", "c": 0.6123, **fields}).ok().headers["Facewarp-Cache"] == expected


def test_other_formats_carry_the_report_in_a_header(deform):
    reply = deform(format="obj", c=1).ok()
    assert json.loads(reply.headers["Facewarp-Report"]) == deform(c=1).json()["report"]
    assert "solve;dur=" in reply.headers["Server-Timing"]


def test_a_mesh_of_one_point(server):
    assert_close(server.post("/v1/deform", {"mesh": {"vertices": [[1, 2, 3]]}, **shift()}).vertices(), [[1, 2, 4]])


def test_bytes_do_not_depend_on_the_worker_count(start_server):
    vertices, faces = grid(150, bulge=1)
    landmarks = np.arange(0, len(vertices), 211)
    moves = np.random.default_rng(2).normal(0, 0.01, (len(landmarks), 3))
    request = {"landmarks": landmarks, "displacements": moves, "kernel": "cubic", "precision": 17}
    parts = {"mesh": obj_text(vertices, faces), "request": request}
    one, three = (start_server("--workers", count).multipart("/v1/deform", parts) for count in (1, 3))
    assert one.ok().body == three.body
    assert_close(one.vertices(), vertices + field(moves, vertices[landmarks], vertices), 1e-8)


def test_a_misspelt_name_is_refused_where_the_order_would_pair_wrongly(server):
    def send(names):
        landmarks = [{"name": name, "vertex": vertex} for name, vertex in zip("abc", LANDMARKS)]
        moves = [{"name": name, "position": move} for name, move in zip(names, MOVES)]
        return server.post("/v1/deform", {"mesh": DOME, "landmarks": landmarks, "displacements": moves})

    send("bax").problem(422, '"c"', "displacements", code="unknown_name")
    assert send("abx").ok().body == send("abc").body == send("xyz").body
