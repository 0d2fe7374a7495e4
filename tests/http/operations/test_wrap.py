"""Laying one mesh onto another, and bringing a reference into place by its skull."""

import numpy as np
import pytest
from meshes import assert_close, grid, warning_codes
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation
from sealed_heads import MARKS, TEMPLATE, without_unused
from template_heads import SHAPES, json_mesh, lengths, relative_error, rescanned
from transfer_heads import shape_list, shapes_of

GRIN = {"mouthSmileLeft": 0.9, "mouthSmileRight": 0.9, "jawOpen": 0.4, "browInnerUp": 1}
TURN, SHIFT = Rotation.from_rotvec([0.2, -0.3, 0.1]).as_matrix(), np.array([4.0, -7, 2])
IS_SKIN = TEMPLATE.within("skin")
IS_FACE = IS_SKIN & (TEMPLATE.points[:, 2] > 5)
TRUE_GRIN = sum(weight * SHAPES[name] for name, weight in GRIN.items())


def another_person(points):
    return points * (1.08, 0.95, 1.03) + 0.25 * np.sin(points[:, [1, 2, 1]] / 3) * (0, 1, 1)


def scan(person=lambda points: points, expression=None):
    """The outer skin on another grid and in another pose, with a hole in one cheek. Also its landmarks."""
    mesh, marks, shapes = rescanned(1.3)
    posed = mesh.points + sum(weight * shapes[name] for name, weight in (expression or {}).items())
    faces = [face for face in mesh.groups["skin"] if lengths(mesh.points[face[0]] - (5, -0.5, 8)) > 1]
    points = person(posed) @ TURN + SHIFT
    head = without_unused(points, faces)
    return json_mesh(head.points, head.faces), points[marks]


def wrap(server, reference, **fields):
    return server.post(
        "/v1/wrap", {"mesh": json_mesh(TEMPLATE.points), "reference": reference, "format": "json", **fields}
    )


@pytest.fixture(scope="module")
def onto_a_stranger(server):
    mesh = json_mesh(TEMPLATE.points, shapes=shape_list({"jawOpen": SHAPES["jawOpen"]}))
    return wrap(server, scan(another_person)[0], mesh=mesh)


def test_each_vertex_finds_its_place_with_no_landmarks(onto_a_stranger):
    misses = lengths(onto_a_stranger.vertices() - (another_person(TEMPLATE.points) @ TURN + SHIFT))
    assert warning_codes(onto_a_stranger) == []
    assert misses[IS_FACE].mean() < 0.1
    assert misses[TEMPLATE.within("teeth_upper", "teeth_lower", "eye_left", "eye_right")].mean() < 0.25


def test_the_report_has_the_gaps(onto_a_stranger):
    report = onto_a_stranger.json()["report"]
    assert 0 < report["median_gap"] < report["gap_95"] < 0.05
    span = lengths(np.subtract(*another_person(TEMPLATE.points)[MARKS[[36, 45]]]))
    assert report["gap_95_in_eye_spans"] == pytest.approx(report["gap_95"] / span, rel=0.15)


def test_the_shapes_of_the_mesh_follow(onto_a_stranger):
    true = (another_person(TEMPLATE.points + SHAPES["jawOpen"]) - another_person(TEMPLATE.points)) @ TURN
    assert relative_error(shapes_of(onto_a_stranger)["jawOpen"], true) < 0.15


def test_an_expression_scan_becomes_a_shape_that_leaves_the_scalp(server):
    reference, targets = scan(expression=GRIN)
    found = shapes_of(wrap(server, reference, landmarks=MARKS, targets=targets, as_shape="grin"))["grin"]
    # The template's cheeks are smooth, so how far they slide does not show.
    assert relative_error(found[IS_FACE], TRUE_GRIN[IS_FACE]) < 0.28
    assert np.mean(lengths(found[IS_SKIN & (TEMPLATE.points[:, 1] > 11)])) < 0.04
    teeth = TEMPLATE.within("teeth_lower")
    assert relative_error(found[teeth], TRUE_GRIN[teeth]) < 0.35
    assert_close(pdist((TEMPLATE.points + found)[teeth][::20]), pdist(TEMPLATE.points[teeth][::20]), 1e-4)


def test_with_align_the_result_stays_and_weights_hold_it_back(server):
    reference, targets = scan(expression={"cheekPuff": 1})
    weights = (TEMPLATE.points[:, 0] < 0).astype(float)
    reply = wrap(server, reference, landmarks=MARKS[27:], targets=targets[27:], align="rigid", weights=weights)
    motion, true = reply.vertices() - TEMPLATE.points, SHAPES["cheekPuff"]
    right, left = (np.argmax(lengths(true) * (side * TEMPLATE.points[:, 0] > 0)) for side in (-1, 1))
    assert motion[right] @ true[right] > 0.8 * true[right] @ true[right]
    assert motion[left] @ true[left] < 0.5 * true[left] @ true[left]


def test_a_reference_that_is_nothing_like_the_mesh_is_refused(server):
    points, faces = grid(30)
    wrap(server, {"vertices": np.array(points) + 500, "faces": faces}).problem(422, "landmarks")


@pytest.mark.parametrize("is_in_place", [False, True])
def test_deform_brings_a_reference_into_place_by_its_skull(server, is_in_place):
    posed = TEMPLATE.points + TRUE_GRIN
    reference = json_mesh(posed if is_in_place else posed @ TURN + SHIFT)
    request = {"mesh": json_mesh(TEMPLATE.points), "reference": reference, "landmarks": MARKS, "targets": MARKS}
    moved = server.post("/v1/deform", request | {"format": "json"}).vertices()
    assert_close(moved[MARKS], posed[MARKS], 1e-5 if is_in_place else 0.02)
