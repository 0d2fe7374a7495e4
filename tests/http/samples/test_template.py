"""The built-in template as its generator models it, in centimetres. These tests need no server."""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))

from poses import MARKS, MESH, SHAPES, VISEMES, posed  # noqa: E402
from render import rasterise  # noqa: E402

REST = MESH.points
SKIN, ALL = MESH.triangles("skin"), MESH.triangles()
JAWS = ("teeth_upper", "gums_upper", "teeth_lower", "gums_lower")
UPPER_LIP, LOWER_LIP, UPPER_LID, LOWER_LID = MARKS[[61, 62, 63]], MARKS[[67, 66, 65]], MARKS[[43, 44]], MARKS[[47, 46]]
LEFT, UP, FORWARD = np.eye(3)

# Apple defines mouthClose only together with jawOpen. The right shapes are tested as mirror images.
POSES = [
    *(name for name in SHAPES if name != "mouthClose" and not name.endswith("Right")),
    *VISEMES,
    "jawOpen mouthClose",
    "0.5*jawOpen 0.5*mouthClose",
    "0.5*eyeBlink",
    "eyeBlink eyeSquint",
    "eyeBlink eyeLookDown",
    "eyeWide eyeLookUp browInnerUp browOuterUp jawOpen",
    "mouthSmile cheekSquint eyeSquint",
    "mouthSmile 0.6*jawOpen 0.5*mouthUpperUp mouthLowerDown",
    "mouthFrown mouthShrugLower browInnerUp",
    "noseSneer 0.6*mouthUpperUp browDown",
    "mouthStretch mouthLowerDown 0.5*jawOpen",
    "mouthRollLower mouthRollUpper",
    "mouthPucker cheekPuff",
    "jawLeft mouthLeft",
    "jawOpen tongueOut",
]


def lengths(vectors):
    return np.linalg.norm(vectors, axis=-1)


def normals(points, triangles):
    a, b, c = points[triangles].transpose(1, 0, 2)
    cross = np.cross(b - a, c - a)
    return cross / lengths(cross)[:, None]


def edges(triangles):
    return np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1).reshape(-1, 2)


def pixels_of(groups, points, centre, width, degrees=0):
    """How many of 150 by 150 pixels show these groups, in a view from the front that is turned about y."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    view = (points - centre) @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    seen = rasterise(((view / width + 0.5) * 150)[ALL], 150)[0]
    return MESH.within(*groups)[ALL[seen[seen >= 0], 0]].sum()


def crossings(points, segments, triangles):
    """How many segments pass through a triangle (Möller and Trumbore 1997)."""
    near = cKDTree(points[triangles].mean(axis=1)).query(points[segments].mean(axis=1), 8)[1]
    (start, end), (a, b, c) = points[segments.T][:, :, None], np.moveaxis(points[triangles[near]], 2, 0)
    p, q = np.cross(end - start, c - a), np.cross(start - a, b - a)
    u, v, t = np.sum([(start - a) * p, (end - start) * q, (c - a) * q], axis=-1) / (((b - a) * p).sum(-1) + 1e-30)
    return ((u > 0) & (v > 0) & (u + v < 1) & (t > 0) & (t < 1)).sum()


def test_the_surfaces_are_wound_outward_and_open_only_at_the_neck():
    for groups in ("skin eye_sockets mouth_lining", "eye_left", "eye_right", "gums_upper", "gums_lower", "tongue"):
        triangles = MESH.triangles(*groups.split())
        uses = Counter(map(tuple, edges(triangles).tolist()))
        assert max(uses.values()) == 1, groups
        assert all(REST[a, 1] < -13 for a, b in uses if (b, a) not in uses), groups
        assert np.linalg.det(REST[triangles] - REST[triangles].mean(axis=(0, 1))).sum() > 0, groups


def test_proportions_are_an_adults():
    # The ranges hold the means of men and women in anthropometric surveys.
    for first, second, least, most in ((36, 45, 8.5, 9.4), (39, 42, 3, 3.7), (48, 54, 4.8, 5.5), (27, 8, 11, 12.3)):
        assert least < lengths(REST[MARKS[first]] - REST[MARKS[second]]) < most


def test_landmarks_are_in_ibug_order():
    x, y, _ = REST[MARKS].T
    assert len(set(MARKS)) == 68
    rightward = (range(17), range(17, 27), range(31, 36), range(36, 40), range(42, 46), range(48, 55), range(60, 65))
    for run in (*rightward, (41, 40, 47, 46), range(59, 54, -1), (67, 66, 65)):
        assert (np.diff(x[list(run)]) > 0).all(), run
    assert (np.diff(y[[19, 37, 41, 28, 29, 30, 33, 51, 62, 66, 57, 8]]) < 0).all()


def test_right_is_the_mirror_image_of_left():
    gaps, twins = cKDTree(REST).query(REST * (-1, 1, 1))
    assert not gaps.any()
    for name, motion in SHAPES.items():
        other = name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")
        assert np.array_equal(motion[twins] * (-1, 1, 1), SHAPES[other]), name


# fmt: off
@pytest.mark.parametrize("name, mark, direction, least", [
    ("jawOpen", 8, -UP, 2), ("jawLeft", 8, LEFT, 0.6), ("jawForward", 8, FORWARD, 0.6), ("mouthLeft", 51, LEFT, 0.8),
    ("mouthSmileLeft", 54, UP, 0.7), ("mouthFrownLeft", 54, -UP, 0.3), ("mouthDimpleLeft", 54, -FORWARD, 0.3),
    ("mouthStretchLeft", 54, LEFT, 0.4), ("mouthPucker", 54, -LEFT, 0.4), ("mouthFunnel", 51, FORWARD, 0.4),
    ("mouthRollLower", 57, UP, 0.4), ("mouthRollUpper", 51, -UP, 0.4), ("mouthShrugLower", 57, UP, 0.4),
    ("mouthShrugUpper", 51, UP, 0.3), ("mouthPressLeft", 55, UP, 0.2), ("mouthLowerDownLeft", 56, -UP, 0.4),
    ("mouthUpperUpLeft", 52, UP, 0.4), ("browDownLeft", 23, -UP, 0.3), ("browInnerUp", 22, UP, 0.5),
    ("browOuterUpLeft", 25, UP, 0.5), ("noseSneerLeft", 35, UP, 0.3), ("cheekPuff", 54, FORWARD, 0.4),
    ("cheekSquintLeft", 46, UP, 0.1), ("eyeSquintLeft", 47, UP, 0.15), ("eyeWideLeft", 43, UP, 0.2),
])
# fmt: on
def test_a_shape_goes_the_way_that_its_name_says(name, mark, direction, least):
    assert SHAPES[name][MARKS[mark]] @ direction > least


@pytest.mark.parametrize("way, direction", [("In", -LEFT), ("Out", LEFT), ("Up", UP), ("Down", -UP)])
def test_an_eyeball_turns_in_place(way, direction):
    ball = MESH.within("eye_left")
    before, after = REST[ball], posed(f"eyeLook{way}Left")[ball]
    assert np.allclose(pdist(after), pdist(before))
    assert (after - before)[before[:, 2].argmax()] @ direction > 0.4
    assert lengths(after.max(axis=0) - before.max(axis=0)) < 0.12


def test_the_skull_the_ears_and_the_lower_neck_stay_still():
    still = (REST[:, 1] > 12) | (REST[:, 1] < -12.5) | (REST[:, 2] < 0.5) | (np.abs(REST[:, 0]) > 7.6)
    for name, motion in SHAPES.items():
        assert lengths(motion[still]).max() < 0.002, name


def test_teeth_are_rigid_and_only_the_jaw_moves_them():
    upper, lower = MESH.within(*JAWS[:2]), MESH.within(*JAWS[2:])
    for name, motion in SHAPES.items():
        assert not motion[upper].any(), name
        assert motion[lower].any() == name.startswith(("jaw", "tongue")), name
        assert np.allclose(pdist((REST + motion)[lower][::5]), pdist(REST[lower][::5])), name


@pytest.mark.parametrize("mix", ["jawOpen mouthClose", "0.5*jawOpen 0.5*mouthClose", "mouthSmile", "cheekPuff", "PP"])
def test_the_lips_stay_shut(mix):
    points = posed(mix)
    assert lengths(points[UPPER_LIP] - points[LOWER_LIP]).max() < 0.15
    assert np.abs(points[UPPER_LIP, 1] - points[LOWER_LIP, 1]).max() < 0.1


def test_both_smiles_add_to_one_arc():
    points = posed("mouthSmile")
    x, y, _ = points[MARKS[[60, 61, 62, 63, 64]]].T
    assert (np.diff(np.diff(y) / np.diff(x)) > 0).all()
    assert not SHAPES["mouthSmileLeft"][MARKS[48]].any()


@pytest.mark.parametrize("others", ["", "eyeSquint cheekSquint", "eyeLookDown", "eyeLookIn", "eyeLookOut", "browDown"])
def test_a_blink_hides_the_eyeball(others):
    for degrees in (-20, 0, 45):
        view = REST[MARKS[42:48]].mean(axis=0), 4, degrees
        assert pixels_of(["eye_left"], REST, *view) > 1500
        assert pixels_of(["eye_left"], posed(f"eyeBlink {others}"), *view) < 10


@pytest.fixture(scope="module")
def neighbours():
    """The pairs of the skin's triangles that share an edge and no crease."""
    owners = {tuple(edge): index // 3 for index, edge in enumerate(edges(SKIN).tolist())}
    pairs = np.array([(owner, owners[b, a]) for (a, b), owner in owners.items() if a < b and (b, a) in owners])
    return pairs[normals(REST, SKIN)[pairs].prod(axis=1).sum(axis=-1) > 0.7]


def test_no_pose_folds_the_skin(neighbours):
    folds = {mix: (normals(posed(mix), SKIN)[neighbours].prod(axis=1).sum(axis=-1) < -0.2).sum() for mix in POSES}
    assert {mix: count for mix, count in folds.items() if count} == {}


def test_no_tooth_comes_through_the_skin():
    hard = np.unique(np.sort(edges(MESH.triangles(*JAWS))), axis=0)
    hard = hard[REST[hard[:, 0], 2] > 8]
    counts = {mix: crossings(posed(mix), hard, SKIN) for mix in POSES}
    assert {mix: count for mix, count in counts.items() if count} == {}
    assert crossings(REST + MESH.within(*JAWS)[:, None] * FORWARD, hard, SKIN) > 0


def test_no_lid_sinks_into_the_eyeball():
    ball = REST[MESH.within("eye_left")]
    radius = np.ptp(ball[:, 0]) / 2
    centre = np.append((ball.min(axis=0) + ball.max(axis=0))[:2] / 2, ball[:, 2].min() + radius)
    outer = SKIN[lengths(REST[SKIN] - centre).min(axis=1) > radius + 0.05]
    for mix in POSES:
        assert lengths(posed(mix)[outer].mean(axis=1) - centre).min() > radius, mix


def test_the_tongue_comes_out_between_the_lips():
    assert posed("tongueOut")[MESH.within("tongue"), 2].max() > REST[MARKS[57], 2] + 1
    for mix in ("tongueOut", "jawOpen tongueOut", "TH"):
        assert crossings(posed(mix), edges(MESH.triangles("tongue")), SKIN) == 0, mix


def test_vowels_open_and_round_the_mouth():
    assert len(VISEMES) == 14  # and silence
    points = {name: posed(name) for name in ("aa", "E", "I", "O", "U")}
    height = {name: p[MARKS[62], 1] - p[MARKS[66], 1] for name, p in points.items()}
    width = {name: p[MARKS[54], 0] for name, p in points.items()}
    assert height["aa"] > height["E"] > height["I"] > 0.5 and height["O"] > height["U"] > 0.3
    assert width["I"] > width["aa"] > width["O"] > width["U"]
