"""What `rig` does for mouths that are sealed or empty, and for eyes that are only sculpted."""

from functools import cache

import numpy as np
import pytest
from character import character
from meshes import assert_close
from scipy.ndimage import gaussian_filter
from scipy.spatial import cKDTree
from sealed_heads import LIPS, MARKS, ORGANS, TEMPLATE, Head, leaks, look, modelled, scanned

ALL_PARTS = ["mouth_lining", "mouth_gums", "mouth_teeth", "mouth_tongue"]
HEADS = {"scan": scanned, "model": lambda: modelled(sealed=True), "hole": modelled}


class Rigged:
    def __init__(self, server, mesh, **fields):
        self.json = server.post("/v1/rig", {"mesh": mesh, "format": "json", **fields}).json()
        self.head = Head(np.array(self.json["vertices"]), self.json["faces"])
        self.triangles = self.head.triangles
        self.shapes = {shape["name"]: np.array(shape["deltas"]) for shape in self.json["shapes"]}
        self.report = self.json["report"]
        self.warnings = {warning["code"]: warning for warning in self.report["warnings"]}

    def within(self, *names):
        """For each triangle, whether it is in one of these groups."""
        members = np.zeros(len(self.head.faces), bool)
        for group in self.json.get("groups", []):
            members[group["first_face"] :][: group["face_count"]] |= group["name"] in names
        return np.repeat(members, [len(face) - 2 for face in self.head.faces])

    def vertices_of(self, name):
        return np.unique(self.triangles[self.within(name)])


@pytest.fixture(scope="module")
def rigged(server):
    return cache(lambda name: Rigged(server, HEADS[name]().json()))


def depths(head, triangles, deltas=0, centre=LIPS, width=7):
    points = head.points + deltas
    seen, _, weights = look(points, triangles, centre, width, 100)
    return np.where(seen >= 0, (weights * points[triangles[seen], 2]).sum(axis=1), -np.inf).reshape(100, 100)


@pytest.mark.parametrize("name, state", [("scan", "opened"), ("model", "opened"), ("hole", "filled")])
def test_old_vertices_stay_and_the_report_counts_the_new(rigged, name, state):
    before, after = HEADS[name](), rigged(name)
    assert_close(after.head.points[: len(before.points)], before.points, 1e-5)
    assert after.report["added_vertices"] == len(after.head.points) - len(before.points)
    assert (after.report["mouth_state"], after.report["added_parts"]) == (state, ALL_PARTS)
    assert not after.warnings


@pytest.mark.parametrize("name", ["scan", "model"])
def test_at_rest_the_head_looks_as_it_did(rigged, name):
    before, after = HEADS[name](), rigged(name)
    assert_close(depths(after.head, after.triangles), depths(before, before.triangles), 0.005)


def test_a_cut_along_edges_splits_faces_only_at_the_corners_and_a_hole_is_not_cut(rigged):
    before, after = modelled(sealed=True), rigged("model")
    cut = after.head.points[len(before.points) : after.vertices_of("mouth_lining").min()]
    is_split = cKDTree(before.points).query(cut)[0] > 0.005
    assert len(cut) > 25 and (np.abs(cut[is_split, 0]) > 2.3).all()
    assert rigged("hole").head.faces[: len(modelled().faces)] == modelled().faces


def test_the_cut_follows_the_crease_from_corner_to_corner(rigged):
    after = rigged("scan")
    cut = after.head.points[len(scanned().points) : after.vertices_of("mouth_lining").min()]
    line = TEMPLATE.points[MARKS[60:65]]
    assert np.abs(cut[:, 1] - np.interp(cut[:, 0], line[:, 0], line[:, 1])).max() < 0.15
    assert_close([cut[:, 0].min(), cut[:, 0].max()], line[[0, -1], 0], 0.4)


@pytest.mark.parametrize("name", HEADS)
def test_an_open_jaw_shows_teeth_and_a_deep_mouth(rigged, name):
    after = rigged(name)
    points = after.head.points + after.shapes["jawOpen"]
    seen = look(points, after.triangles, LIPS - (0, 1.2, 0), 4, 40)[0].reshape(40, 40)
    assert (depths(after.head, after.triangles, after.shapes["jawOpen"])[58:75, 50] < LIPS[2] - 2).all()
    assert all(after.within(part)[seen].any() for part in ("mouth_teeth", "mouth_tongue", "mouth_lining"))


@pytest.mark.parametrize("name", HEADS)
def test_nothing_shows_through_the_skin_or_the_mouth(rigged, name):
    after = rigged(name)
    kept = ~after.within("mouth_tongue")
    is_inside = after.within(*ALL_PARTS)[kept]
    shapes = after.shapes | {"mouthClose": after.shapes["mouthClose"] + after.shapes["jawOpen"]}  # as it is used
    found = {
        shape: leaks(after.head.points + deltas, after.triangles[kept], is_inside, 20 * (index % 3 - 1))
        for index, (shape, deltas) in enumerate(shapes.items())
        if not shape.startswith(("eye", "brow")) and "Right" not in shape
    }
    assert {shape: counts for shape, counts in found.items() if max(counts) > 3} == {}


def test_the_judge_sees_teeth_that_stick_out_and_a_lining_that_is_missing(rigged):
    after = rigged("scan")
    points, is_inside = after.head.points.copy(), after.within(*ALL_PARTS)
    assert leaks(points + after.shapes["jawOpen"], after.triangles[~is_inside], is_inside[~is_inside], 0)[1] > 500
    points[after.vertices_of("mouth_teeth"), 2] += 1.5
    assert leaks(points, after.triangles, is_inside, 0)[0] > 100


def test_teeth_are_solid_and_only_the_lower_ones_move(rigged):
    after = rigged("scan")
    teeth = after.vertices_of("mouth_teeth")
    points, deltas = after.head.points[teeth], after.shapes["jawOpen"][teeth]
    moves = deltas.any(axis=1)
    assert moves.sum() == len(teeth) // 2 and points[moves, 1].mean() < points[~moves, 1].mean() - 0.5
    assert_close(*(np.linalg.norm(row - row[0], axis=1) for row in (points[moves], (points + deltas)[moves])), 1e-4)
    assert not after.shapes["mouthSmileLeft"][teeth].any()


def test_the_lining_holds_to_the_lips_and_a_smile_keeps_them_shut(rigged):
    after = rigged("scan")
    lining = after.vertices_of("mouth_lining")
    skin = np.arange(lining.min())
    distances, twins = cKDTree(after.head.points[skin]).query(after.head.points[lining])
    joined = distances == 0
    assert joined.sum() > 50
    for deltas in after.shapes.values():
        assert_close(deltas[lining[joined]], deltas[twins[joined]], 0)
    pairs = np.array(list(cKDTree(after.head.points[twins[joined]]).query_pairs(0.005)))
    smile = after.shapes["mouthSmileLeft"][twins[joined]]
    assert len(pairs) > 20 and np.abs(smile[pairs[:, 0]] - smile[pairs[:, 1]]).max() < 0.02


@pytest.mark.parametrize(
    "inside, sealed, state, parts",
    [
        (ORGANS, True, "opened", ALL_PARTS[:1]),
        (ORGANS, False, "filled", ALL_PARTS[:1]),
        (("mouth_lining",), False, "filled", ALL_PARTS),
        (("mouth_lining", *ORGANS), True, "opened", []),
    ],
)
def test_only_what_is_missing_is_added(server, inside, sealed, state, parts):
    after = Rigged(server, modelled(*inside, sealed=sealed).json(), sets="arkit")
    assert (after.report["mouth_state"], after.report["added_parts"]) == (state, parts)
    gap = depths(after.head, after.triangles, after.shapes["jawOpen"])[58:75, 50]
    assert np.isfinite(gap).all() and (gap < LIPS[2] - 1).all()


@pytest.mark.parametrize("teeth", ["loose", "welded"])
def test_a_head_that_has_a_mouth_gains_no_vertex(server, teeth):
    one = character("other_head") if teeth == "loose" else character("other_head", teeth=teeth)
    after = Rigged(server, {"vertices": one.points, "faces": one.triangles}, sets="visemes")
    assert len(after.head.points) == len(one.points)
    assert (after.report["mouth_state"], after.report["added_vertices"]) == ("present", 0)


def test_a_mouth_is_opened_only_once(server, rigged):
    after = rigged("scan").head
    assert Rigged(server, after.json(), sets="visemes").report["mouth_state"] == "present"


def test_a_scan_with_repeated_triangles_and_a_hole_at_the_lips_opens(server):
    head = scanned(70)
    middles = head.points[head.triangles].mean(axis=1)
    kept = head.triangles[np.linalg.norm(middles - LIPS - (0.6, 0, 0), axis=1) > 0.3]
    after = Rigged(server, Head(head.points, [*kept.tolist(), *kept[::3].tolist()]).json(), sets="arkit")
    assert len(kept) < len(middles) and after.report["mouth_state"] == "opened"
    assert (depths(after.head, after.triangles, after.shapes["jawOpen"])[58:75, 50] < LIPS[2] - 2).all()


def test_keep_adds_no_vertex(server):
    after = Rigged(server, scanned().json(), mouth="keep", sets="visemes")
    assert len(after.head.points) == len(scanned().points) and "sealed_opening" in after.warnings


@cache
def without_lips():
    """The scan, with a smooth patch for a mouth."""
    points = scanned().points.copy()
    x, y = (points[:, :2] - LIPS[:2]).T
    reach = np.hypot(x / 3.6, y / 1.9)
    terms = np.column_stack([x**0, y, x * x, y * y, x * x * y, x**4])
    around = (reach > 0.9) & (reach < 1.1)
    smooth = terms @ np.linalg.lstsq(terms[around], points[around, 2], rcond=None)[0]
    points[:, 2] += np.clip(5 * (1.1 - reach), 0, 1) * (smooth - points[:, 2])
    return Head(points, scanned().faces)


def given(**numbers):
    return [{"name": name, "position": TEMPLATE.points[MARKS[number]]} for name, number in numbers.items()]


def test_without_a_lip_line_the_mouth_is_left_alone_and_the_report_says_why(server):
    marks = given(eye_outer_right=36, eye_outer_left=45, nose_tip=30, chin=8)
    after = Rigged(server, without_lips().json(), sets="visemes", landmarks=marks)
    assert len(after.head.points) == len(without_lips().points)
    assert after.report["mouth_state"] == "left_sealed"
    assert "no crease or painted line" in str(after.warnings["mouth_left_sealed"])

    marks += given(mouth_corner_right=48, mouth_corner_left=54)
    assert Rigged(server, without_lips().json(), sets="visemes", landmarks=marks).report["mouth_state"] == "opened"


def test_a_painted_line_is_cut(server):
    head, height = without_lips(), LIPS[1] - 0.25
    x, y = head.points[:, :2].T
    dark = np.exp(-(((y - height) / 0.15) ** 2)) * (np.abs(x) < 2.6)
    colours = np.c_[np.outer(1 - 0.9 * dark, (0.9, 0.7, 0.6)), np.ones(len(x))]
    marks = given(eye_outer_right=36, eye_outer_left=45, nose_tip=30, chin=8)
    after = Rigged(server, head.json(colors=colours), sets="visemes", landmarks=marks)
    assert after.report["mouth_state"] == "opened", after.warnings
    cut = np.arange(len(x), after.vertices_of("mouth_lining").min())
    middle = cut[np.abs(after.head.points[cut, 0]) < 1.5]
    assert np.abs(after.head.points[middle, 1] - height).max() < 0.1
    assert np.array(after.json["colors"])[middle, 0].max() < 0.5


def test_weights_reach_the_new_vertices(server, rigged):
    weights = np.where(scanned().points[:, 1] < 5, 0.5, 0)
    after = Rigged(server, scanned().json(), sets="visemes", weights=weights)
    new = slice(len(weights), None)
    assert_close(after.shapes["viseme_aa"][new], rigged("scan").shapes["viseme_aa"][new] / 2, 1e-4)


def test_a_blink_draws_the_lid_over_a_sculpted_eye(rigged):
    after, rim = rigged("scan"), TEMPLATE.points[MARKS[42:48]]
    view = (rim.mean(axis=0), 4, 80)
    points, blink = after.head.points, after.shapes["eyeBlinkLeft"]
    on_ball = cKDTree(TEMPLATE.points[TEMPLATE.within("eye_left")]).query(points)[0] < 0.45
    on_ball &= np.abs(np.linalg.norm(points - (3.15, 3.55, 7.98), axis=1) - 1.4) < 0.07

    def share_of_eye(deltas):
        seen, is_front, _ = look(points + deltas, after.triangles, *view)
        return on_ball[after.triangles[seen]].all(axis=1).mean(), (~is_front).mean()

    (open_eye, _), (shut_eye, folded) = share_of_eye(0), share_of_eye(blink)
    assert open_eye > 0.04 and shut_eye < 0.06 * open_eye and folded < 0.002
    assert not blink[points[:, 0] < 0].any()

    # The shut lid is smoother than the open eye was.
    def roughness(deltas):
        depth = depths(after.head, after.triangles, deltas, view[0] + (0, 0.3, 0), 4)
        return np.abs(depth - gaussian_filter(depth, 4))[35:60, 30:70].mean()

    assert roughness(blink) < 0.7 * roughness(0)


def test_a_blink_hides_a_painted_eye_and_leaves_the_brow(server):
    """The paint is larger than the form of the eye under it."""
    points, middle = scanned().points, TEMPLATE.points[MARKS[42:48]].mean(axis=0)
    across, up = np.abs(points[:, 0]) - middle[0], points[:, 1] - middle[1]
    is_eye = np.abs(up) < 0.7 * (1 - (across / 1.55) ** 2)
    is_brow = (np.abs(up - 2) < 0.3) & (np.abs(across) < 1.8)
    colours = np.where((is_eye | is_brow)[:, None], (0.1, 0.1, 0.1, 1), (0.9, 0.7, 0.6, 1))
    after = Rigged(server, scanned().json(colors=colours), mouth="keep", sets="arkit")
    blink = after.shapes["eyeBlinkLeft"]

    def share_of_eye(deltas):
        seen, _, weights = look(points + deltas, after.triangles, middle, 4, 80)
        return (weights * is_eye[after.triangles[seen]]).sum(axis=1).mean()

    assert share_of_eye(0) > 0.15 and share_of_eye(blink) < 0.06 * share_of_eye(0)
    assert np.abs(blink[is_brow]).max() < 0.05
