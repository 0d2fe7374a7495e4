"""The generator's character is what other tests take it for."""

import numpy as np
import pytest
from character import EXPRESSIVE, WORN, character
from gltf_validator import assert_valid
from meshes import shift
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist
from test_gltf import deform

KINDS = [
    {"with_shapes": True},
    {"head": "other_head", "with_shapes": True, "teeth": "welded", "arm_droop": 0},
    {"teeth": "strips", "eyeballs": False, "sealed_eyes": True},
]


def edges_of(triangles):
    return np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1).reshape(-1, 2)


def pieces(one):
    edges = edges_of(one.triangles)
    return connected_components(coo_matrix((np.ones(len(edges)), edges.T), (len(one.points),) * 2))[1]


@pytest.mark.parametrize("options", KINDS)
def test_facewarp_reads_the_arrays_from_the_file(server, options):
    one = character(**options)
    mesh = deform(server, one.glb, shift((0, 0, 0)), format="json").json()
    np.testing.assert_allclose(mesh["vertices"], one.points, atol=1e-6)
    assert np.array_equal(mesh["faces"], one.triangles)
    assert [shape["name"] for shape in mesh.get("shapes", [])] == list(one.shapes if "with_shapes" in options else [])
    for shape in mesh.get("shapes", []):
        np.testing.assert_allclose(shape["deltas"], one.shapes[shape["name"]], atol=1e-6)
    assert_valid(one.glb)


def test_the_skin_is_one_piece_that_is_open_only_at_the_eyes():
    one = character(with_shapes=True)
    assert len(set(pieces(one)[one.parts["skin"]])) == 1
    edges = set(map(tuple, edges_of(one.meshes["skin"].triangles)))
    border = [a for a, b in edges if (b, a) not in edges]
    assert np.abs(one.points[border, 1] - one.points[one.landmarks["eye_inner_left"], 1]).max() < 0.015


def test_sealed_eyes_leave_no_opening():
    edges = set(map(tuple, edges_of(character(**KINDS[2]).meshes["skin"].triangles)))
    assert all((b, a) in edges for a, b in edges)


@pytest.mark.parametrize("options", KINDS)
def test_only_the_face_moves_and_teeth_are_rigid(options):
    one = character(**options)
    moves = np.any(list(one.shapes.values()), axis=(0, 2))
    still = {"lashes"} if "sealed_eyes" in options else set()
    assert {name for name, part in one.parts.items() if moves[part].any()} == set(EXPRESSIVE) - still
    assert set(WORN) < set(one.parts)
    teeth = one.parts["teeth_lower"]
    np.testing.assert_allclose(pdist((one.points + one.shapes["jaw_open"])[teeth]), pdist(one.points[teeth]), atol=1e-6)
    assert (pieces(one)[teeth[0]] == pieces(one)[0]) == (options.get("teeth") == "welded")
