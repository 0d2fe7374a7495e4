"""A body that grows from a head's neck, and the skeleton that carries it."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .expressions import JAW_HINGE
from .features import SIDES
from .sculpt import NECK_BOTTOM, NECK_Z, Design, Floats, smoothstep, stack
from .topology import Head, Indices

FLOOR = -165.0
WAIST = -62.0
SHOULDER = np.array([18.0, -24.5, NECK_Z])
HIP = np.array([8.5, -80.0, NECK_Z])

# (height, half width, half depth) of each ring of the torso.
TORSO = (
    *((-15, 5.6, 5.4), (-17, 10, 6.6), (-19.5, 16, 8), (-24.5, 17, 9.5), (-29.5, 16.5, 10.5), (-38, 15.5, 11)),
    *((-47, 14.5, 10), (-55, 14, 9.5), (WAIST, 14.5, 9.5), (-69, 16, 10.5), (-76, 16.5, 10.5)),
)
ARMPIT_ROWS = (3, 5)  # The neck's hem is row 0.
# (distance along the limb, half width, half depth) of each ring. The last ones are a hand or a foot.
ARM = ((3, 4.8, 4.8), (14, 4.4, 4.4), (27, 3.6, 3.6), (38, 3.3, 3.5), (51, 2, 2.6), (56, 1.6, 4.4), (67, 0.9, 3.4))
LEG = ((5, 7.8, 8.6), (20, 7, 7.4), (38, 5, 5.4), (54, 5, 5.4), (76, 3.2, 3.6), (81, 4.2, 10), (85, 4.4, 11))
ELBOW, WRIST, KNEE, ANKLE = 27, 51, 38, 76

Skeleton = dict[str, tuple[str | None, Floats]]  # each joint's parent and place, parents first


def _arm_direction(side: int, droop: float) -> Floats:
    return np.array([side * np.cos(np.radians(droop)), -np.sin(np.radians(droop)), 0])


def _add_limb(head: Head, loop: Indices, root: Floats, direction: Floats, rings: ArrayLike) -> None:
    """Draws an opening out into a closed tube."""
    forward = np.array([0.0, 0.0, 1.0])
    across = np.cross(forward, direction)
    start = head.points[loop[0]] - head.points[loop].mean(axis=0)
    angles = np.arctan2(start @ forward, start @ across) + np.arange(len(loop)) * 2 * np.pi / len(loop)
    for along, width, depth in np.asarray(rings):
        centre = root + along * direction + max(depth - width - 3, 0) * 1.5 * forward  # Feet point forwards.
        ring = np.outer(width * np.cos(angles), across) + np.outer(depth * np.sin(angles), forward)
        loop = head.extend(loop, centre + ring)
    head.close(loop, centre)


def add_body(head: Head, droop: float) -> None:
    """Continues the skin below the neck. The arms hang `droop` degrees below level."""
    # The hem is the grid's first row. Reversed, it starts at the back and passes the left side first.
    hem = np.flatnonzero(np.abs(head.points[:, 1] - NECK_BOTTOM) < 1e-3)[::-1]
    count = len(hem)
    even = np.pi - np.arange(count) * 2 * np.pi / count
    rows = [hem]
    for y, width, depth in TORSO:
        rows.append(head.add(stack(width * np.sin(even), y, NECK_Z + depth * np.cos(even))))
    grid = np.array(rows)

    # An arm grows from a hole in each side.
    kept = np.ones((len(TORSO), count), bool)
    top, bottom = ARMPIT_ROWS
    for side in SIDES.values():
        columns = np.flatnonzero(side * np.sin(even) > 0.86)
        kept[top:bottom, columns[:-1]] = False
        block = grid[top : bottom + 1, columns]
        rim = np.concatenate([block[0, :-1], block[:-1, -1], block[-1, :0:-1], block[:0:-1, 0]])
        _add_limb(head, rim, SHOULDER * np.array([side, 1.0, 1.0]), _arm_direction(side, droop), ARM)
    beside = np.roll(grid, -1, axis=1)
    head.groups["skin"] += map(tuple, np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1)[kept])

    # A seam from front to back parts the last ring into two legs.
    seam = head.add(stack(0, HIP[1], NECK_Z + np.linspace(8, -8, count // 4)))
    left = np.concatenate([grid[-1, : count // 2 + 1], seam])
    right = np.concatenate([grid[-1, count // 2 :], grid[-1, :1], seam[::-1]])
    for side, loop in ((1, left), (-1, right)):
        _add_limb(head, loop, HIP * np.array([side, 1.0, 1.0]), np.array([0.0, -1.0, 0.0]), LEG)


def skeleton(design: Design, droop: float) -> Skeleton:
    joints: Skeleton = {}
    parent = None
    for name, y in (("hips", -72), ("spine", -55), ("chest", -36), ("neck", -16), ("head", -7)):
        joints[name], parent = (parent, np.array([0, y, NECK_Z])), name
    joints["jaw"] = ("head", JAW_HINGE)
    for name, side in SIDES.items():
        joints[f"eye_{name}"] = ("head", design.eye_centre(side))
        for parent, root, direction, bones in (
            ("chest", SHOULDER, _arm_direction(side, droop), {"arm": 0, "forearm": ELBOW, "hand": WRIST}),
            ("hips", HIP, np.array([0, -1, 0]), {"thigh": 0, "shin": KNEE, "foot": ANKLE}),
        ):
            for bone, along in bones.items():
                joints[f"{bone}_{name}"] = (parent, root * (side, 1, 1) + along * direction)
                parent = f"{bone}_{name}"
    return joints


def skin_weights(points: Floats, joints: Skeleton, jaw_share: Floats) -> Floats:
    """A column for each joint. The body goes with its two nearest bones, and the head with itself and the jaw."""
    names = list(joints)
    weights = np.zeros((len(points), len(names)))
    for column, (name, (parent, start)) in enumerate(joints.items()):
        if "head" in (name, parent):
            continue
        children = [place for above, place in joints.values() if above == name]
        bone = children[0] - start if children else 0.3 * (start - joints[str(parent)][1])
        along = np.clip((points - start) @ bone / (bone @ bone), 0, 1)
        weights[:, column] = (1 + np.linalg.norm(points - start - np.outer(along, bone), axis=1)) ** -6
    np.put_along_axis(weights, np.argsort(weights, axis=1, kind="stable")[:, :-2], 0, axis=1)

    on_head = smoothstep(NECK_BOTTOM, -8.0, points[:, 1] + 0.7 * np.clip(points[:, 2] - 3.5, 0, 4))
    weights *= ((1 - on_head) / weights.sum(axis=1))[:, None]
    weights[:, names.index("head")] = on_head * (1 - jaw_share)
    weights[:, names.index("jaw")] = on_head * jaw_share
    return weights
