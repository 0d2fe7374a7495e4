"""What /v1/transfer does to faces. Lengths are centimetres."""

import numpy as np
import pytest
from meshes import assert_close, warning_codes
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation
from transfer_heads import (
    NAMES,
    NO_LANDMARKS,
    SOURCE,
    TARGET,
    shape_list,
    shapes_of,
    transfer,
    worst_error,
)

LIPS = ("lip_upper_inner", "lip_lower_inner")
TURN = Rotation.from_rotvec([2.1, -0.7, 1.3]).as_matrix()


@pytest.fixture(scope="module")
def plain(server):
    reply = transfer(server)
    assert warning_codes(reply) == []
    return shapes_of(reply)


def assert_good_face(shapes, error=0.3):
    assert worst_error(shapes, TARGET.shapes) < error
    assert TARGET.gap(shapes["jaw_open"], *LIPS) == pytest.approx(TARGET.gap(TARGET.shapes["jaw_open"], *LIPS), rel=0.2)
    for side in ("left", "right"):
        lids = (f"lid_upper_{side}", f"lid_lower_{side}")
        assert abs(TARGET.gap(shapes["blink"], *lids)) < 0.1 * TARGET.gap(0, *lids)


def test_lips_part_and_lids_close(plain):
    assert_good_face(plain)


def test_lower_teeth_go_rigidly_with_the_jaw(plain):
    teeth = TARGET.parts["teeth_lower"]
    moves, truth = plain["jaw_open"][teeth], TARGET.shapes["jaw_open"][teeth]
    assert_close(pdist(TARGET.points[teeth] + moves), pdist(TARGET.points[teeth]), 1e-4)
    assert np.linalg.norm(moves - truth) < 0.2 * np.linalg.norm(truth)


def test_what_the_source_leaves_still_is_exactly_still(plain):
    _, y, z = TARGET.points.T
    for name, deltas in plain.items():
        for part in ["eye_left", "eye_right", "teeth_upper"] + ["teeth_lower"] * (name != "jaw_open"):
            assert not deltas[TARGET.parts[part]].any(), (name, part)
    assert not plain["blink"][(y < -3) | (z < 0)].any()
    assert not plain["brows_up"][y < -1].any()
    assert not plain["jaw_open"][y > 1].any()


def test_pose_and_units_do_not_matter(server, plain):
    def pose(points):
        return 0.01 * points @ TURN.T + (3, -40, 7)

    source = SOURCE.rig(
        vertices=10 * SOURCE.points @ TURN, shapes=shape_list({n: 10 * d @ TURN for n, d in SOURCE.shapes.items()})
    )
    mesh = TARGET.mesh(vertices=pose(TARGET.points))
    shapes = shapes_of(transfer(server, source=source, mesh=mesh, landmarks=pose(TARGET.clicks)))
    assert worst_error({name: 100 * deltas @ TURN for name, deltas in shapes.items()}, plain) < 0.05


def test_a_head_onto_itself_needs_no_landmarks(server):
    assert worst_error(shapes_of(transfer(server, mesh=SOURCE.mesh(), **NO_LANDMARKS)), SOURCE.shapes) < 0.01


def test_a_subdivided_copy_needs_no_landmarks(server):
    sides = np.sort(SOURCE.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    edges, numbers = np.unique(sides, axis=0, return_inverse=True)
    corners = np.hstack([SOURCE.triangles, len(SOURCE.points) + numbers.reshape(-1, 3)])

    def refine(values):
        return np.vstack([values, values[edges].mean(axis=1)])

    faces = corners[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
    shapes = shapes_of(transfer(server, mesh={"vertices": refine(SOURCE.points), "faces": faces}, **NO_LANDMARKS))
    assert worst_error(shapes, {name: refine(deltas) for name, deltas in SOURCE.shapes.items()}) < 0.03


@pytest.mark.parametrize("seed", range(3))
def test_fifteen_clicks_two_millimetres_off(server, seed):
    paired = [f"{name}_{side}" for name in ("eye_outer", "eye_inner", "brow_middle") for side in ("left", "right")]
    names = [*paired, "mouth_corner_left", "mouth_corner_right", "lip_upper_outer", "lip_lower_outer"]
    names += ["nose_tip", "nose_bridge", "chin", "jaw_left", "jaw_right"]
    slips = np.random.default_rng(seed).normal(size=(15, 3))
    clicks = TARGET.points[[TARGET.marks[n] for n in names]] + 0.2 * slips / np.linalg.norm(slips, axis=1)[:, None]
    reply = transfer(server, source_landmarks=[SOURCE.marks[name] for name in names], landmarks=clicks)
    assert_good_face(shapes_of(reply), 0.35)


def named(marks, order=NAMES):
    return [{"name": name, "vertex": marks[name]} for name in order]


def test_named_landmarks_pair_in_any_order(server, plain):
    shuffled = named(TARGET.marks, np.random.default_rng(0).permutation(NAMES).tolist())
    assert (
        worst_error(shapes_of(transfer(server, source_landmarks=named(SOURCE.marks), landmarks=shuffled)), plain) < 0.05
    )


@pytest.mark.parametrize("wrong, clicked", [("cheek_left", "forehead"), ("lid_upper_left", "brow_middle_left")])
def test_a_wrong_pair_is_named_and_harmless(server, wrong, clicked):
    marks = named({**TARGET.marks, wrong: TARGET.marks[clicked]}, NAMES[::-1])
    reply = transfer(server, source_landmarks=named(SOURCE.marks), landmarks=marks)
    report = reply.json()["report"]
    assert report["doubtful_landmarks"] == [NAMES[::-1].index(wrong)]
    assert warning_codes(reply) == ["doubtful_landmark"] and wrong in report["warnings"][0]["detail"]
    assert_good_face(shapes_of(reply))


def test_left_and_right_swapped_is_refused(server):
    transfer(server, landmarks=TARGET.clicks * (-1, 1, 1)).problem(422, "left and right")


@pytest.mark.parametrize("split", ["seams", "soup"])
def test_split_vertices_move_together(server, plain, split):
    x, y, _ = TARGET.points[TARGET.triangles].mean(axis=1).T
    island = np.arange(len(x)) if split == "soup" else (x > 0) + 2 * (y > -5)
    copies, faces = np.unique(TARGET.triangles + len(TARGET.points) * island[:, None], return_inverse=True)
    original = copies % len(TARGET.points)
    shapes = shapes_of(transfer(server, mesh={"vertices": TARGET.points[original], "faces": faces.reshape(-1, 3)}))
    first = np.unique(original, return_index=True)[1]
    assert all(np.array_equal(deltas, deltas[first][original]) for deltas in shapes.values())
    assert worst_error({name: deltas[first] for name, deltas in shapes.items()}, plain) < 0.05


@pytest.mark.parametrize("case", ["mesh", "source", "half of mesh"])
def test_winding_does_not_matter(server, case):
    is_left = TARGET.points[TARGET.triangles[:, :1], 0] > 0
    changes = {
        "mesh": {"mesh": TARGET.mesh(faces=TARGET.triangles[:, ::-1])},
        "source": {"source": SOURCE.rig(faces=SOURCE.triangles[:, ::-1])},
        "half of mesh": {"mesh": TARGET.mesh(faces=np.where(is_left, TARGET.triangles[:, ::-1], TARGET.triangles))},
    }
    assert_good_face(shapes_of(transfer(server, **changes[case])))


def test_a_sealed_mouth_is_reported(server):
    left, right = TARGET.marks["mouth_corner_left"], TARGET.marks["mouth_corner_right"]
    upper, lower = np.arange(left, right + 1), np.r_[left, np.arange(2 * right - left - 1, right - 1, -1)]
    seal = np.vstack([np.c_[upper[:-1], lower[:-1], upper[1:]][1:], np.c_[upper[1:], lower[:-1], lower[1:]][:-1]])
    reply = transfer(server, mesh=TARGET.mesh(faces=np.vstack([TARGET.triangles, seal])))
    assert "sealed_opening" in warning_codes(reply)
    assert reply.json()["report"]["doubtful_shapes"] == ["jaw_open"]
    assert [(flaw["code"], flaw["shape"]) for flaw in reply.json()["report"]["flaws"]] == [
        ("sealed_opening", "jaw_open")
    ]


def test_weights_scale_the_result(server, plain):
    weights = np.clip(TARGET.points[:, 0], -0.5, 1.25)
    for name, deltas in shapes_of(transfer(server, weights=weights)).items():
        assert_close(deltas, weights[:, None] * plain[name], 1e-4)


def test_adapt_0_only_turns_and_scales(server):
    step = np.array([0.1, 0.2, -0.3])
    source = SOURCE.rig(shapes=shape_list({"step": np.tile(step, (len(SOURCE.points), 1))}))
    reply = transfer(server, source=source, adapt=0)
    deltas = shapes_of(reply)["step"]
    assert reply.json()["report"]["settings"] == {"adapt": 0}
    assert np.ptp(deltas, axis=0).max() < 1e-4
    assert_close(deltas[0], step * pdist(TARGET.clicks).mean() / pdist(SOURCE.clicks).mean(), 0.05)


def test_a_piece_that_the_source_lacks_follows_the_skin(server):
    brow = TARGET.marks["brow_middle_left"]
    hair = TARGET.points[brow] + [(0, 0, 0.02), (0.1, 0, 0.02), (0, 0.1, 0.1)]
    faces = np.vstack([TARGET.triangles, len(TARGET.points) + np.arange(3)])
    deltas = shapes_of(transfer(server, mesh={"vertices": np.vstack([TARGET.points, hair]), "faces": faces}))[
        "brows_up"
    ]
    assert_close(deltas[-3:], deltas[[brow] * 3], 0.1)
