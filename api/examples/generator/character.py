"""A dressed, skinned character with a sample head, in metres, with its feet at y = 0."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from . import outfit
from .body import FLOOR, add_body, skeleton, skin_weights
from .expressions import EXPRESSIONS, JAW_HINGE, JAW_TURN, blink, jaw_open, turn_down
from .features import SIDES, build_head
from .files import HEAD
from .glb import Joint, Mesh, character_glb
from .sculpt import MOUTH_Y, Design, Floats
from .topology import Head, Indices

Teeth = Literal["solid", "strips", "welded"]

TEETH = ("teeth_upper", "teeth_lower")
STILL = 1e-6  # metres: a smaller displacement is none


@dataclass(frozen=True)
class Character:
    """Vertices are numbered as facewarp numbers those of `glb`."""

    points: Floats
    triangles: Indices
    parts: dict[str, Indices]  # the vertices of each part
    landmarks: dict[str, int]
    shapes: dict[str, Floats]  # the true displacements, whether or not the file has them
    meshes: dict[str, Mesh]  # each part's own arrays; welded teeth are in the skin's
    joints: list[Joint]
    glb: bytes


def _seal_eyes(head: Head) -> None:
    """Shuts the lids and joins them, as on a scan."""
    head.points = head.points + blink(head)
    head.lid_turns = {}
    for name in SIDES:
        margin = outfit.lid_margin(head, name)
        count = len(margin)
        inside = set(range(margin[-1] + 1, margin[-1] + 1 + 2 * count))
        upper = {margin[-i]: margin[i] for i in range(1, count // 2)}
        faces = [face for face in head.groups["skin"] if inside.isdisjoint(face)]
        head.groups["skin"] = [tuple(upper.get(v, v) for v in face) for face in faces]
        for lid in ("upper", "lower"):
            head.landmarks[f"lid_{lid}_{name}"] -= count


def _shape_teeth(head: Head, teeth: Teeth) -> None:
    """Leaves only the front of the teeth, or joins their roots to the mouth's lining with gums."""
    corner = head.landmarks["mouth_corner_left"]
    count = 2 * (head.landmarks["mouth_corner_right"] - corner)
    lining = np.arange(corner + 2 * count, corner + 3 * count)
    for group, sign in zip(TEETH, (1, -1)):
        fronts = head.members(group).reshape(-1, 4)[:, [0, 3]]
        if teeth == "strips":
            head.groups[group] = [face for face in head.groups[group] if np.isin(face, fronts).all()]
        elif teeth == "welded":
            roots = fronts[:, 1] if sign > 0 else fronts[::-1, 0]
            half = lining[sign * (head.points[lining, 1] - MOUTH_Y) > 0.3]
            gums = half[np.linalg.norm(head.points[roots, None] - head.points[half], axis=2).argmin(axis=1)]
            quads = zip(roots[:-1], roots[1:], gums[1:], gums[:-1])
            head.groups.setdefault("gums", []).extend(tuple(dict.fromkeys(quad)) for quad in quads)


def _nearest_rigid(points: Floats, motion: Floats) -> Floats:
    """The rigid motion that is closest to this one (Kabsch)."""
    centred = points - points.mean(axis=0)
    u, _, vt = np.linalg.svd(centred.T @ (centred + motion - motion.mean(axis=0)))
    return centred @ (u @ vt) - centred + motion.mean(axis=0)


def _triangles(head: Head, groups: list[str]) -> Indices:
    faces = [face for group in groups for face in head.groups[group]]
    return np.array([(face[0], face[i], face[i + 1]) for face in faces for i in range(1, len(face) - 1)])


def build_character(
    design: Design = HEAD,
    *,
    with_shapes: bool = False,
    teeth: Teeth = "solid",
    eyeballs: bool = True,
    sealed_eyes: bool = False,
    arm_droop: float = 50.0,
) -> Character:
    """`with_shapes` puts the expressions in the file. `arm_droop` is in degrees below level, from 0 to 60."""
    # The head's parts, and how they move.
    head = build_head(design)
    outfit.add_lashes(head)
    outfit.add_tongue(head)
    if sealed_eyes:
        _seal_eyes(head)
    _shape_teeth(head, teeth)
    on_jaw = np.concatenate([head.members("teeth_lower"), head.members("tongue")])
    whole_turn = turn_down(head.points - JAW_HINGE, np.full(len(head.points), JAW_TURN))
    motions = {name: move(head) for name, move in EXPRESSIONS.items()}
    motions[jaw_open.__name__][on_jaw] = whole_turn[on_jaw]
    jaw_share = np.linalg.norm(motions[jaw_open.__name__], axis=1) / np.linalg.norm(whole_turn, axis=1)

    # The body and what is worn, which moves only where it is rooted in the face.
    joints = skeleton(design, arm_droop)
    add_body(head, arm_droop)
    roots = outfit.add_clothes(head, joints) | outfit.add_beard(head) | outfit.add_brows(head)
    outfit.add_hair(head)
    outfit.add_glasses(head)
    added = len(head.points) - len(jaw_share)
    leader = np.array([roots.get(v, v) for v in range(len(head.points))])
    motions = {name: np.pad(motion, ((0, added), (0, 0)))[leader] for name, motion in motions.items()}

    weights = skin_weights(head.points, joints, np.pad(jaw_share.clip(0, 1), (0, added)))[leader]
    carriers = {"hair": "head", "glasses": "head", "teeth_upper": "head", "teeth_lower": "jaw", "tongue": "jaw"}
    for group, joint in (carriers | {f"eye_{name}": f"eye_{name}" for name in SIDES}).items():
        weights[head.members(group)] = [name == joint for name in joints]

    # Proportions and metres. Stretching would make a turning jaw bend its teeth.
    def placed(points: Floats) -> Floats:
        return (design.stretch(points) - design.stretch(np.array([[0, FLOOR, 0]]))) / 100

    points = placed(head.points)
    shapes = {name: placed(head.points + motion) - points for name, motion in motions.items()}
    shapes[jaw_open.__name__][on_jaw] = _nearest_rigid(points[on_jaw], shapes[jaw_open.__name__][on_jaw])
    for shape in shapes.values():
        shape[np.linalg.norm(shape, axis=1) < STILL] = 0
    points = points.astype(np.float32).astype(np.float64)

    # One mesh for each part, with its own vertices.
    layout = {group: [group] for group in head.groups if eyeballs or not group.startswith("eye_")}
    if teeth == "welded":
        layout["skin"] += [layout.pop(group)[0] for group in (*TEETH, "gums")]
    normals = head.normals(points)
    number = np.full(len(points), -1)
    meshes, order = {}, np.zeros(0, np.int64)
    for name, groups in layout.items():
        corners = _triangles(head, groups)
        own = np.unique(corners)
        number[own] = len(order) + np.arange(len(own))
        moving = {key: shape[own] for key, shape in shapes.items()}
        targets = moving if with_shapes and any(shape.any() for shape in moving.values()) else {}
        meshes[name] = Mesh(points[own], normals[own], number[corners] - len(order), weights[own], targets)
        order = np.concatenate([order, own])

    parts = [group for groups in layout.values() for group in groups if group != "gums"]
    bones = [Joint(name, parent, placed(place[None])[0]) for name, (parent, place) in joints.items()]
    return Character(
        points=points[order],
        triangles=np.concatenate([number[_triangles(head, groups)] for groups in layout.values()]),
        parts={group: number[head.members(group)] for group in parts},
        landmarks={name: int(number[v]) for name, v in head.landmarks.items()},
        shapes={name: shape[order] for name, shape in shapes.items()},
        meshes=meshes,
        joints=bones,
        glb=character_glb(meshes, bones),
    )
