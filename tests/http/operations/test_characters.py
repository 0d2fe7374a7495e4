"""Whole characters: dressed, skinned and rigged. Lengths are metres."""

import numpy as np
import pytest
from character import WORN, character
from gltf_files import Glb
from meshes import assert_close, warning_codes
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist
from transfer_heads import shape_list, shapes_of

MM = 1e-3
SIDES = ("left", "right")


def lengths(deltas):
    return np.linalg.norm(deltas, axis=-1)


def marks_of(one):
    return list(one.landmarks.values())


def geometry(one, keep=None, shapes=None):
    """The JSON mesh of the vertices that `keep` lists."""
    keep = np.arange(len(one.points)) if keep is None else keep
    number = np.full(len(one.points), -1)
    number[keep] = np.arange(len(keep))
    faces = number[one.triangles]
    mesh = {"vertices": one.points[keep], "faces": faces[(faces >= 0).all(1)]}
    return mesh | ({"shapes": shape_list({name: d[keep] for name, d in shapes.items()})} if shapes else {})


def clone(server, source, target, clicks=None, shapes=None, **fields):
    request = {
        "source": geometry(source, shapes=shapes or source.shapes),
        "source_landmarks": marks_of(source),
        "landmarks": marks_of(target) if clicks is None else clicks,
        "format": "json",
    }
    return server.multipart("/v1/transfer", {"request": request | fields, "mesh": target.glb})


def deform(server, one, marks, moves, **fields):
    request = {"landmarks": marks, "displacements": moves, "format": "json"}
    return server.multipart("/v1/deform", {"request": request | fields, "mesh": one.glb})


def eyeball_in_sight(one, points, side):
    """How many of a grid of rays from the front meet the eyeball before the skin."""
    ball = one.parts[f"eye_{side}"]
    low, high = points[ball].min(0), points[ball].max(0)
    rays = np.stack(np.meshgrid(*np.linspace(low[:2], high[:2], 40).T), -1).reshape(-1, 1, 2)
    near = (np.abs(points[one.triangles] - (low + high) / 2).max(2) < 0.03).any(1)

    def depth(part):
        a, b, c = points[one.triangles[near & np.isin(one.triangles[:, 0], part)]].transpose(1, 0, 2)
        weights = np.array([np.cross(p[:, :2] - rays, q[:, :2] - rays) for p, q in [(b, c), (c, a), (a, b)]])
        with np.errstate(all="ignore"):
            weights /= weights.sum(0)
            return np.where(
                (weights >= 0).all(0), np.einsum("krt,kt->rt", weights, [a[:, 2], b[:, 2], c[:, 2]]), -9
            ).max(1)

    return int((depth(ball) > depth(one.parts["skin"])).sum())


def assert_blink_closes(one, points, blink):
    for side in SIDES:
        assert eyeball_in_sight(one, points, side) > 150
        assert eyeball_in_sight(one, points + blink, side) == 0


def assert_teeth_on_their_jaws(one, jaw):
    upper, lower = one.parts["teeth_upper"], one.parts["teeth_lower"]
    assert lengths(jaw[upper]).max() < 0.3 * MM
    # The roots of welded teeth are also their gums, which give a little.
    assert_close(
        pdist((one.points + jaw)[lower]), pdist(one.points[lower]), (0.01 if "teeth_lower" in one.meshes else 1) * MM
    )
    truth = one.shapes["jaw_open"][lower]
    assert np.linalg.norm(jaw[lower] - truth) < 0.25 * np.linalg.norm(truth)


def below_the_neck(one):
    return one.points[:, 1] < one.points[one.landmarks["chin"], 1] - 0.2


@pytest.fixture(scope="module")
def cloned(server):
    reply = clone(server, character(), character("other_head"))
    assert warning_codes(reply) == ["dropped_data"]  # JSON holds no skeleton
    return shapes_of(reply)


def test_a_transfer_moves_only_the_face(cloned):
    one = character("other_head")
    for name, deltas in cloned.items():
        assert not deltas[below_the_neck(one)].any(), name
        assert not any(deltas[one.parts[part]].any() for part in WORN), name


@pytest.mark.parametrize("part, shape", [("lashes", "blink"), ("brows", "brows_up"), ("beard", "jaw_open")])
def test_what_grows_from_the_skin_follows_it(cloned, part, shape):
    one = character("other_head")
    found, truth = cloned[shape][one.parts[part]], one.shapes[shape][one.parts[part]]
    assert np.linalg.norm(found - truth) < 0.4 * np.linalg.norm(truth)


def test_meshes_that_stay_still_get_no_morph_targets(server):
    glb = Glb(clone(server, character(), character("other_head"), format="glb").ok().body)
    shaped = {mesh["name"] for mesh in glb.json["meshes"] if "targets" in mesh["primitives"][0]}
    assert shaped == {"skin", "teeth_lower", "tongue", "lashes", "brows", "beard"}


@pytest.mark.parametrize("kind", ["exact", "2 mm off", "no eyeballs in the source"])
def test_blinks_close(server, kind):
    one = character("other_head")
    errors = np.random.default_rng(1).normal(0, 1.2 * MM * (kind == "2 mm off"), (len(one.landmarks), 3))
    source = character(eyeballs=kind != "no eyeballs in the source")
    blink = shapes_of(clone(server, source, one, one.points[marks_of(one)] + errors))["blink"]
    assert_blink_closes(one, one.points, blink)


@pytest.mark.parametrize(
    "source, target", [("solid", "solid"), ("strips", "solid"), ("solid", "welded"), ("welded", "strips")]
)
def test_teeth_stay_rigid_on_their_own_jaw(server, source, target):
    one = character("other_head", teeth=target)
    assert_teeth_on_their_jaws(one, shapes_of(clone(server, character(teeth=source), one))["jaw_open"])


def test_a_tongue_comes_out_without_the_teeth(server):
    source, one = character(teeth="strips"), character("other_head")
    out = np.outer(np.isin(np.arange(len(source.points)), source.parts["tongue"]), [0, 0, 0.03])
    found = shapes_of(clone(server, source, one, shapes={"out": out}, adapt=0))["out"]
    assert_close(found[one.parts["tongue"], 2], np.full(len(one.parts["tongue"]), 0.03), 4 * MM)
    assert not np.delete(found, one.parts["tongue"], 0).any()


def test_the_flaws_of_a_shape_that_is_left_out_are_not_reported(server):
    target = character(sealed_eyes=True, with_shapes=True)
    assert "already_closed" in warning_codes(clone(server, character("other_head"), target, existing="replace"))
    assert "already_closed" not in warning_codes(clone(server, character("other_head"), target, existing="keep"))


def test_sealed_eyes_are_reported(server):
    reply = clone(server, character(), character("other_head", sealed_eyes=True, eyeballs=False))
    assert any(w["code"] == "already_closed" and "blink" in w["detail"] for w in reply.json()["report"]["warnings"])


@pytest.mark.parametrize("teeth", ["solid", "welded"])
def test_an_open_jaw_in_deform_takes_its_teeth_and_leaves_the_clothes(server, teeth):
    one = character(teeth=teeth)
    jaw = deform(server, one, marks_of(one), one.shapes["jaw_open"][marks_of(one)]).vertices() - one.points
    assert max(lengths(jaw[one.parts[part]]).max() for part in WORN) < 1e-6
    assert_teeth_on_their_jaws(one, jaw)


def test_a_nose_edit_stays_at_the_nose(server):
    one = character()
    moves = deform(server, one, [one.landmarks["nose_tip"]], [[0, 0, 0.01]]).vertices() - one.points
    assert lengths(moves[lengths(one.points - one.points[one.landmarks["nose_tip"]]) > 0.1]).max() < 0.02 * MM


def test_hair_and_glasses_follow_a_reshaped_skull(server):
    one = character()
    skin = one.parts["skin"]
    head = skin[one.points[skin, 1] > one.points[one.landmarks["chin"], 1]]
    marks = np.random.default_rng(1).choice(head, 150, replace=False)
    widening = one.points * [0.15, 0, 0]
    moves = deform(server, one, marks, widening[marks], kernel="surface", c=0.05).vertices() - one.points
    for part in ("hair", "glasses"):
        near = one.parts[part][cKDTree(one.points[head]).query(one.points[one.parts[part]])[0] < 0.015]
        assert np.linalg.norm(moves[near] - widening[near]) < 0.3 * np.linalg.norm(widening[near]), part
    assert lengths(moves[one.parts["trousers"]]).max() < 0.1 * MM


def test_refit_moves_a_beard_with_the_jaw_but_not_hair(server):
    one = character()
    skin, worn = one.parts["skin"], np.concatenate([one.parts[part] for part in ("beard", "hair", "shirt")])
    after = {"vertices": (one.points + one.shapes["jaw_open"])[skin]}
    reply = server.post("/v1/refit", {"mesh": geometry(one, worn), "before": geometry(one, skin), "after": after})
    moves, truth = reply.vertices() - one.points[worn], one.shapes["jaw_open"][worn]
    assert np.linalg.norm(moves - truth) < 0.1 * np.linalg.norm(truth)
    assert lengths(moves[len(one.parts["beard"]) :]).max() < 1e-6


def sprayed(server, one, shape, place, radius):
    source = {"shape": shape, "weights": {"strokes": [{"points": [place], "radius": radius, "flow": 1}]}}
    reply = server.multipart("/v1/blend", {"request": {"sources": [source], "format": "json"}, "mesh": one.glb})
    return reply.vertices() - one.points


def test_an_open_jaw_sprayed_on_the_chin_takes_the_lower_teeth(server):
    one = character(with_shapes=True)
    moves = sprayed(server, one, "jaw_open", one.landmarks["chin"], 0.08)
    teeth = one.parts["teeth_lower"]
    shares = lengths(moves[teeth]) / lengths(one.shapes["jaw_open"][teeth])
    assert shares.min() > 0.7 and np.ptp(shares) < 1e-3


def test_lashes_go_with_a_sprayed_lid(server):
    one = character(with_shapes=True)
    moves = sprayed(server, one, "blink", one.landmarks["lid_upper_left"], 0.05)
    lashes, truth = one.parts["lashes"], one.shapes["blink"]
    left = lashes[one.points[lashes, 0] > 0]
    assert np.linalg.norm(moves[left] - truth[left]) < 0.25 * np.linalg.norm(truth[left])
    assert lengths(moves[np.setdiff1d(lashes, left)]).max() < 0.1 * MM


def test_baking_a_shape_keeps_the_offsets_of_the_others(server):
    one = character(with_shapes=True)
    reply = server.multipart(
        "/v1/blend", {"request": {"sources": [{"shape": "jaw_open"}], "format": "json"}, "mesh": one.glb}
    )
    assert_close(shapes_of(reply)["smile"], one.shapes["smile"], 1e-6)


def test_a_jaw_still_opens_after_a_longer_nose_and_narrower_jaw(server):
    one = character(with_shapes=True)
    marks, points = marks_of(one), one.points
    moves = (
        np.outer(points[marks, 1] < points[one.landmarks["lip_lower_inner"], 1] - 0.01, [-0.2, 0, 0]) * points[marks]
    )
    moves[marks.index(one.landmarks["nose_tip"])] = [0, 0, 0.015]
    reply = deform(server, one, marks, moves, kernel="thin_plate")

    def flipped(rest, deltas):
        before, after = (
            np.cross(p[:, 1] - p[:, 0], p[:, 2] - p[:, 0])
            for p in (rest[one.triangles], (rest + deltas)[one.triangles])
        )
        return int((np.sum(before * after, 1) < 0).sum())

    jaw = shapes_of(reply)["jaw_open"]
    assert flipped(reply.vertices(), jaw) <= flipped(points, one.shapes["jaw_open"]) + 2
    assert np.linalg.norm(jaw - one.shapes["jaw_open"]) < 0.2 * np.linalg.norm(one.shapes["jaw_open"])


def test_a_blink_still_closes_taller_eyes(server):
    one = character(with_shapes=True)
    lift = {f"lid_{lid}_{side}": sign * 2.5 * MM for lid, sign in [("upper", 1), ("lower", -0.5)] for side in SIDES}
    reply = deform(server, one, marks_of(one), [[0, lift.get(name, 0), 0] for name in one.landmarks])
    assert_blink_closes(one, reply.vertices(), shapes_of(reply)["blink"])


def without_landmarks(server, source, mesh):
    return shapes_of(server.post("/v1/transfer", {"source": source, "mesh": mesh, "format": "json"}))


@pytest.mark.parametrize("head_is_source", [True, False])
def test_a_head_cut_from_its_body_needs_no_landmarks(server, head_is_source):
    one = character()
    bare = np.setdiff1d(np.arange(len(one.points)), np.concatenate([one.parts[part] for part in WORN]))
    head = np.intersect1d(bare, one.triangles[(~below_the_neck(one))[one.triangles].all(1)])
    source, target = (head, np.arange(len(one.points)))[:: 1 if head_is_source else -1]
    for name, deltas in without_landmarks(server, geometry(one, source, one.shapes), geometry(one, target)).items():
        assert_close(deltas, one.shapes[name][target], 0.05 * MM)


def test_a_body_in_another_pose_does_not_spoil_the_face(server):
    one, other = character(), character(arm_droop=0)
    for name, deltas in without_landmarks(server, geometry(one, shapes=one.shapes), geometry(other)).items():
        assert_close(deltas, other.shapes[name], 0.05 * MM)


def test_a_beard_needs_no_landmarks(server):
    one = character()
    beard = one.parts["beard"]
    jaw = without_landmarks(server, geometry(one, one.parts["skin"], one.shapes), geometry(one, beard))["jaw_open"]
    assert np.linalg.norm(jaw - one.shapes["jaw_open"][beard]) < 0.1 * np.linalg.norm(one.shapes["jaw_open"][beard])


def test_meshes_that_share_a_seam_to_within_rounding_stay_closed(server):
    one = character()
    skin = geometry(one, one.parts["skin"])
    points, faces = skin["vertices"], skin["faces"]
    is_left = points[faces].mean(1)[:, 0] > 0.02
    twin = np.nextafter(points.astype("f4"), np.float32(9)).astype(float)
    mesh = {"vertices": np.r_[points, twin], "faces": np.r_[faces[~is_left], faces[is_left] + len(points)]}
    chin = one.points[one.landmarks["chin"]]
    moves = (
        server.post("/v1/deform", {"mesh": mesh, "landmarks": [chin], "displacements": [[0, -0.01, 0]]}).vertices()
        - mesh["vertices"]
    )
    seam = np.intersect1d(faces[is_left], faces[~is_left])
    assert lengths(moves[seam]).max() > 3 * MM
    assert_close(moves[seam], moves[seam + len(points)], 1e-6)
