"""What a character has besides the sample head's parts: lashes, a tongue, hair, glasses and clothes."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .body import ANKLE, HIP, WAIST, Skeleton
from .features import SIDES
from .sculpt import CENTRE, EYE_Y, MOUTH_Y, Floats, cast, on_face, stack
from .topology import Head, Indices

Roots = dict[int, int]  # the vertex of the skin that each worn vertex goes with

HAIRLINE = ((0, 50), (35, 48), (60, 32), (110, 27), (180, 12))  # (azimuth, elevation) in degrees
HAIR_END = -16.0


def _add_sheet(head: Head, group: str, points: Floats) -> Indices:
    """Adds a grid of quads, which faces the viewer if its rows rise and its columns run to the right."""
    grid = head.add(points)
    quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1)
    head.groups.setdefault(group, []).extend(map(tuple, quads.reshape(-1, 4)))
    return grid


def lid_margin(head: Head, name: str) -> Indices:
    """The loop where an eye's lids end. Its first half is the upper lid."""
    first, opposite = sorted(head.landmarks[f"eye_{corner}_{name}"] for corner in ("inner", "outer"))
    return np.arange(first, 2 * opposite - first)


def add_lashes(head: Head) -> None:
    for name, side in SIDES.items():
        margin = lid_margin(head, name)
        roots = margin[len(margin) // 2 - 1 : 0 : -1]
        outward = (head.points[roots] - head.design.eye_centre(side)) / head.design.eye_radius
        rows = [head.points[roots] + out * outward + (0, curl, 0) for out, curl in ((0.02, 0), (0.35, 0), (0.6, 0.2))]
        for row in _add_sheet(head, "lashes", np.array(rows)):
            head.lid_turns.update({v: head.lid_turns[root] for v, root in zip(row, roots)})


def add_tongue(head: Head) -> None:
    angles = np.arange(10) * 2 * np.pi / 10
    centre, radii = np.array([0, MOUTH_Y - 0.6, 5.5]), np.array([0.55 * head.design.mouth_half_width, 0.35, 1.6])
    rings = [
        centre + radii * stack(np.sin(a) * np.cos(angles), np.sin(a) * np.sin(angles), np.cos(a))
        for a in np.linspace(2.7, 0.4, 6)
    ]
    first = loop = head.add(rings[0])
    for ring in rings[1:]:
        loop = head.extend(loop, ring, "tongue")
    head.close(loop, centre + radii * (0, 0, 1), "tongue")
    head.close(first[::-1], centre - radii * (0, 0, 1), "tongue")


def _add_shell(head: Head, group: str, covers: NDArray[np.bool_], lift: float) -> Roots:
    """Copies the faces of the skin whose corners are all covered, and lifts them off it."""
    faces = [face for face in head.groups["skin"] if covers[list(face)].all()]
    under = np.unique(np.concatenate(faces))
    copies = head.add(head.points[under] + lift * head.normals(head.points)[under])
    number = dict(zip(under, copies))
    head.groups[group] = [tuple(number[v] for v in face) for face in faces]
    return dict(zip(copies, under))


def add_beard(head: Head) -> Roots:
    x, y, z = head.points.T
    is_chin = (y < MOUTH_Y - 1.6 + 0.9 * np.maximum(np.abs(x) - 2.6, 0)) & (y < -4) & (y > -11) & (z > 3.4)
    return _add_shell(head, "beard", is_chin, 0.3)


def add_brows(head: Head) -> Roots:
    """A row of small cards that stand on each brow."""
    skin = head.members("skin")
    roots: Roots = {}
    for side in SIDES.values():
        out = np.linspace(-0.85, 0.85, 7)
        spots = on_face(head.design, side * (head.design.eye_x + 1.8 * out), EYE_Y + 2.9 - 0.42 * out**2 - 0.1 * out)
        for spot in spots:
            root = skin[np.linalg.norm(head.points[skin] - spot - (0, 0, 0.2), axis=1).argmin()]
            x, y = np.meshgrid(
                head.points[root, 0] + np.array([-0.3, 0.3]), head.points[root, 1] + np.array([-0.2, 0.3])
            )
            card = on_face(head.design, x, y) + stack(0, 0, [[0.23], [0.35]])
            roots |= {int(v): int(root) for v in _add_sheet(head, "brows", card).flat}
    return roots


def add_clothes(head: Head, joints: Skeleton) -> Roots:
    x, y, _ = head.points.T
    shoulder, elbow = joints["arm_left"][1], joints["forearm_left"][1]
    along_arm = (stack(np.abs(x), y, 0) - shoulder) @ (elbow - shoulder) / np.sum((elbow - shoulder) ** 2)
    is_arm = np.abs(x) > 17.5
    shirt = (y < -16.5) & np.where(is_arm, along_arm < 1.1, y > WAIST - 8)
    trousers = ~is_arm & (y < WAIST + 1) & (y > HIP[1] - ANKLE - 1)
    return _add_shell(head, "shirt", shirt, 1.0) | _add_shell(head, "trousers", trousers, 0.5)


def add_hair(head: Head) -> None:
    """A cap on the scalp, from which a curtain hangs past the cheeks to the shoulders."""
    azimuths = np.arange(0, 360, 10)
    bearings, heights = np.transpose(HAIRLINE)
    hairline = np.interp(np.minimum(azimuths, 360 - azimuths), bearings, heights)
    around = np.radians(azimuths)
    rings = []
    for up in np.radians(np.linspace(hairline, 84, 7)):
        rays = stack(np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up))
        rings.append(cast(head.design, CENTRE, rays) + 0.5 * rays)
    rim = loop = head.add(rings[0])
    for ring in rings[1:]:
        loop = head.extend(loop, ring, "hair")
    head.close(loop, rings[-1].mean(axis=0) + (0, 0.1, 0), "hair")

    hangs = (azimuths >= 60) & (azimuths <= 300)
    above, top = rim[hangs], rings[0][hangs]
    for share in np.linspace(0, 1, 9)[1:]:
        flare = 1 + 0.3 * min(4 * share, 1)
        row = head.add(top * (flare, 1 - share, 1 + 0.05 * share) + (0, share * HAIR_END, 0))
        head.groups["hair"] += zip(row[:-1], row[1:], above[1:], above[:-1])
        above = row


def _add_wire(head: Head, group: str, path: Floats) -> None:
    along = np.gradient(path, axis=0)
    across = np.cross(along, (0.1, 0.3, 1))
    frames = np.stack([across, np.cross(along, across)], axis=1)
    frames *= 0.13 / np.linalg.norm(frames, axis=2, keepdims=True)
    rings = path[:, None] + np.concatenate([frames, -frames], axis=1)
    loop = head.add(rings[0])
    for ring in rings[1:]:
        loop = head.extend(loop, ring, group)


def add_glasses(head: Head) -> None:
    design, front = head.design, 9.5
    angles = np.linspace(0, 2 * np.pi, 21)
    inner, outer, wide = design.eye_x - 2.1, design.eye_x + 2.1, design.skull_width + 0.4
    for side in SIDES.values():
        rim = stack(side * design.eye_x + 2.1 * np.cos(angles), EYE_Y + 0.2 + 1.7 * np.sin(angles), front)
        temple = stack(
            side * np.array([outer, wide - 0.8, wide, wide, wide]), [0.4, 0.6, 1, 1.4, 1.6], [front, 8.6, 5, 2, -1]
        )
        _add_wire(head, "glasses", rim)
        _add_wire(head, "glasses", temple)
    _add_wire(head, "glasses", stack([-inner, 0, inner], [0.5, 0.8, 0.5], front))
