"""Expressions cloned between two unrelated real heads, judged by the target's own shapes."""

import json

import numpy as np
import pytest
from client import obj_rows
from scipy.spatial.distance import pdist
from transfer_heads import fans, shape_list, shapes_of, transfer

EYE, LIPS = ([43, 44], [47, 46]), ([62], [66])  # Upper and lower landmarks, by iBUG number.


@pytest.fixture(scope="module")
def heads(shared_data):
    """Each head's mesh, landmarks, jaw and blink, and the vertices of its teeth and eyeballs."""

    def head(folder, points, triangles, names, deltas, wanted, **parts):
        marks = json.loads((shared_data / folder / "landmarks.json").read_text())["landmarks68"]
        shapes = {ours: deltas[list(names).index(theirs)] for ours, theirs in zip(("jaw", "blink"), wanted)}
        return {"mesh": {"vertices": points, "faces": triangles}, "marks": np.array(marks), "shapes": shapes, **parts}

    ict, own = np.load(shared_data / "ict-facekit/model.npz"), np.load(shared_data / "makehuman/shapes.npz")
    ranges = json.loads((shared_data / "ict-facekit/landmarks.json").read_text())["parts"]
    text = (shared_data / "makehuman/head.obj").read_bytes()
    groups = {}
    for title, *lines in (block.splitlines() for block in text.decode().split("\ng ")[1:]):
        groups[title] = fans([int(w.split("/")[0]) - 1 for w in line.split()[1:]] for line in lines if line[:2] == "f ")
    first, last = ranges["Teeth"]["vertices"]
    return {
        "ict": head(
            "ict-facekit",
            *(ict[key] for key in ("vertices", "triangles", "names", "expressions")),
            ("jawOpen", "eyeBlink_L"),
            teeth=np.arange(first, last + 1),
        ),
        "makehuman": head(
            "makehuman",
            obj_rows(text, b"v"),
            np.vstack(list(groups.values())),
            own["names"],
            own["deltas"],
            ("jawOpen", "eyeBlinkLeft"),
            teeth=np.unique(np.vstack([groups["teeth_upper"], groups["teeth_lower"]])),
        ),
    }


def gap(head, deltas, rims):
    """From the lower rim up to the upper, as a share of the distance between the eyes' outer corners."""
    rest = head["mesh"]["vertices"][head["marks"]]
    heights = rest[:, 1] + deltas[head["marks"], 1]
    return np.mean(heights[rims[0]] - heights[rims[1]]) / np.linalg.norm(rest[36] - rest[45])


@pytest.fixture(scope="module", params=[("ict", "makehuman"), ("makehuman", "ict")], ids="_onto_".join)
def cloned(server, heads, request):
    source, target = (heads[name] for name in request.param)
    rig = {**source["mesh"], "shapes": shape_list(source["shapes"])}
    reply = transfer(
        server, source=rig, mesh=target["mesh"], source_landmarks=source["marks"], landmarks=target["marks"]
    )
    return source, target, *shapes_of(reply).values()


def lower_and_upper_teeth(head):
    moves = np.linalg.norm(head["shapes"]["jaw"][head["teeth"]], axis=1)
    return head["teeth"][moves > 0.2 * moves.max()], head["teeth"][moves <= 0.2 * moves.max()]


def test_lips_part_and_lids_close(cloned):
    source, target, jaw, blink = cloned
    assert gap(target, jaw, LIPS) == pytest.approx(gap(source, source["shapes"]["jaw"], LIPS), rel=0.3)
    assert -0.15 < gap(target, blink, EYE) / gap(target, 0 * blink, EYE) < 0.02


def test_teeth_keep_to_their_jaw(cloned):
    _, target, jaw, blink = cloned
    lower, upper = lower_and_upper_teeth(target)
    drop = -jaw[target["marks"][66], 1]
    assert np.abs(jaw[upper]).max() < 0.02 * drop and jaw[lower, 1].max() < -0.2 * drop
    assert np.abs(blink[target["teeth"]]).max() < 1e-4 * drop


def test_a_row_of_teeth_moves_as_one(cloned):
    _, target, jaw, _ = cloned
    row = lower_and_upper_teeth(target)[0][::5]
    rest = target["mesh"]["vertices"][row]
    assert np.abs(pdist(rest + jaw[row]) - pdist(rest)).max() < 0.01 * np.abs(jaw[row]).max()
