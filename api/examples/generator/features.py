"""Builds a head: fills holes in the grid with lids, brows, lips and ears, and adds loose parts."""

from __future__ import annotations

import numpy as np

from .sculpt import EYE_Y, LID_THICKNESS, MOUTH_Y, Design, Floats, cast, on_face, smoothstep, stack
from .topology import Grid, Head, Indices

SIDES = {"left": 1, "right": -1}
LIP_GAP = 0.03
EAR_Y = -0.75

# (angle from the line of sight in degrees, share of the radius). The iris is a dish and the pupil
# a pit, so that the eyes read without a texture.
EYEBALL = ((125, 1), (80, 1), (54, 1), (32, 1), (29.5, 1), (29, 0.92), (17, 0.88), (17.5, 0.82), (176, 0.4))


def _circle(count: int) -> tuple[Floats, Floats]:
    angles = np.arange(count) * 2 * np.pi / count
    return np.cos(angles), np.sin(angles).round(12)


def _between(head: Head, rim: Indices, x: Floats, y: Floats, share: float) -> Floats:
    """Skin that lies a share of the way from the outline (x, y) to the rim of its hole."""
    rim_x, rim_y, _ = head.points[rim].T
    return on_face(head.design, x + share * (rim_x - x), y + share * (rim_y - y))


def _add_lids(head: Head, grid: Grid, name: str, side: int) -> None:
    rim = grid.cut((side * 7, side * 42), (22, 1))
    centre, radius = head.design.eye_centre(side), head.design.eye_radius
    across, up = _circle(len(rim))
    arch = np.abs(up) ** 1.25
    x = 0.83 * radius * across
    level = radius * (0.035 * side * across - 0.06)
    top = level + 0.49 * radius * arch * (1 - 0.12 * side * across)
    bottom = level - 0.3 * radius * arch * (1 + 0.12 * side * across)
    y = np.where(up > 0, top, bottom)

    def on_ball(x: Floats, y: Floats, lift: float) -> Floats:
        return stack(x, y, np.sqrt((radius + lift) ** 2 - x**2 - y**2))

    def tilt(y: Floats) -> Floats:
        return np.arcsin(y / np.sqrt((radius + LID_THICKNESS) ** 2 - x**2))

    turn = tilt(y) - tilt(0.85 * bottom + 0.15 * top)
    margin = on_ball(x, y, LID_THICKNESS)
    outline_x, outline_y, _ = (centre + margin).T
    excess = stack(0, 0, on_face(head.design, outline_x, outline_y)[:, 2] - centre[2] - margin[:, 2])
    loops = [
        (_between(head, rim, outline_x, outline_y, share) + stack(0, 0, lift) - sink * excess, follow)
        for share, lift, sink, follow in (
            (0.72, 0, 0, 0.02),
            (0.46, -0.02, 0.2, 0.15),
            (0.27, 0.03, 0.5, 0.48),
            (0.1, 0.06, 0.85, 0.82),
        )
    ]
    inside = [margin * radius / (radius + LID_THICKNESS), on_ball(1.1 * x, 1.1 * y, -0.08)]
    loop = rim
    for points, follow in [*loops, *((centre + points, 1.0) for points in (margin, *inside))]:
        loop = head.extend(loop, points)
        head.lid_turns.update(zip(loop, follow * turn))

    edge = loop - len(inside) * len(loop)
    off_middle = np.abs(side * across - 1e-3)  # The bias breaks a tie alike on both sides.
    head.landmarks |= {
        f"eye_outer_{name}": edge[np.argmax(side * across)],
        f"eye_inner_{name}": edge[np.argmin(side * across)],
        f"lid_upper_{name}": edge[np.argmin(off_middle - up)],
        f"lid_lower_{name}": edge[np.argmin(off_middle + up)],
    }


def _add_brow(head: Head, grid: Grid, name: str, side: int) -> None:
    rim = grid.cut((side * 4, side * 42), (22, 35))
    across, up = _circle(len(rim))
    out = side * across
    x = side * (head.design.eye_x + 0.05) + 1.8 * across
    spine = EYE_Y + 2.95 - 0.42 * (out - 0.05) ** 2 - 0.1 * out
    half_height = 0.3 * (1 - 0.35 * out) * np.sign(up) * np.abs(up) ** 0.7
    loop = head.extend(rim, _between(head, rim, x, spine + half_height, 0.2))
    for share, lift in ((1.0, 0.0), (0.6, 0.2)):
        points = on_face(head.design, x - 0.2 * (1 - share) * across, spine + share * half_height)
        loop = head.extend(loop, points + (0, 0, lift))
    for i in range(len(loop) // 2):
        corners = (loop[i], loop[i + 1], loop[-i - 1], loop[-i])
        head.groups["skin"].append(tuple(dict.fromkeys(corners)))
    for part, place in (("inner", -1), ("middle", 0.01), ("outer", 1)):
        head.landmarks[f"brow_{part}_{name}"] = loop[np.argmin(np.abs(out - place) + (up < 0))]


def _add_mouth(head: Head, grid: Grid) -> None:
    design = head.design
    rim = grid.cut((-28, 28), (-16, -36))
    across, up = _circle(len(rim))
    x = design.mouth_half_width * across
    sign, fullness = np.sign(up), np.abs(up)
    seam = design.mouth_line(x) + LIP_GAP / 2 * up
    bow = 0.85 - 0.17 * np.exp(-((x / 0.35) ** 2))
    height = design.lip_height * sign * fullness**1.15 * np.where(up > 0, bow, 1.1)
    border = (x + 0.16 * across, seam + height + 0.05 * up)

    loop = rim
    for share, lift in ((0.66, 0.0), (0.36, 0.0), (0.12, 0.05)):
        points = _between(head, rim, *border, share)
        loop = head.extend(loop, points + stack(0, 0, lift * fullness))
    lips = []
    for share, lift in ((1.0, 0.12), (0.7, 0.27), (0.35, 0.29), (0.1, 0.15), (0.0, -0.08)):
        points = on_face(design, x + share * (border[0] - x), seam + share * (border[1] - seam))
        loop = head.extend(loop, points + stack(0, 0, lift * fullness - 0.12 * (1 - share)))
        lips.append(loop)

    front = head.points[loop, 2]
    for widen, half_height, depth in ((1.02, 0.15, 0.22), (1.15, 1.3, 0.4), (1.25, 1.5, 3.0)):
        bag = stack(widen * x, seam + half_height * up, front - depth - 0.2 * half_height)
        loop = head.extend(loop, bag)
    head.close(loop, (0, MOUTH_Y, 1.5))

    quarter = len(rim) // 4
    head.landmarks |= {
        "mouth_corner_left": lips[-1][0],
        "mouth_corner_right": lips[-1][2 * quarter],
        "lip_upper_outer": lips[0][quarter],
        "lip_upper_inner": lips[-2][quarter],
        "lip_lower_inner": lips[-2][3 * quarter],
        "lip_lower_outer": lips[0][3 * quarter],
    }


def _add_ear(head: Head, grid: Grid, side: int) -> None:
    loop = grid.cut((side * 76, side * 108), (-10, 20))
    outward = np.array([side, 0.0, 0.0])
    root = cast(head.design, np.array([0, EAR_Y, -0.2]), outward)
    across, up = _circle(len(loop))
    back = side * across
    size = head.design.ear_size
    for scale in (1.0, 0.85):
        base = stack(0, EAR_Y + 1.55 * scale * up, root[2] - 1.2 * scale * back)
        loop = head.extend(loop, cast(head.design, base, outward) + (1 - scale) * outward)
    for scale, lift in ((0.98, 0.55), (1.0, 0.9), (0.84, 1.05), (0.68, 0.8), (0.45, 0.35)):
        y = 2.05 * size * scale * up
        behind = size * scale * (1.3 * back * (1 + 0.22 * up) + 0.25 * up)
        swing = smoothstep(-1.6, 1.4, behind)
        out = lift * size * (0.35 + 1.2 * swing) + 0.18 * y
        loop = head.extend(loop, root + stack(side * out, y, -behind))
    head.close(loop, root + (0, -0.1, 0.1))


def _add_eyeball(head: Head, name: str, side: int) -> None:
    group, centre = f"eye_{name}", head.design.eye_centre(side)
    across, up = _circle(16)
    rings = [
        centre + share * head.design.eye_radius * stack(np.sin(a) * across, np.sin(a) * up, np.cos(a))
        for a, share in ((np.radians(degrees), share) for degrees, share in EYEBALL)
    ]
    first = loop = head.add(rings[0])
    for ring in rings[1:]:
        loop = head.extend(loop, ring, group)
    head.close(loop, rings[-1].mean(axis=0), group)
    head.close(first[::-1], centre - (0, 0, head.design.eye_radius), group)


def _add_teeth(head: Head, group: str, edge_y: float, height: float, front: float) -> None:
    """Sweeps a tooth's cross-section along the arch, with a notch between teeth."""
    sections = []
    for i, angle in enumerate(np.linspace(-1.25, 1.25, 25)):
        notch = 0.05 * (i % 3 == 0)
        y = edge_y + np.array([0.5 * notch * np.sign(height)] * 2 + [height] * 2)
        inset = np.array([notch, 0.25, 0.4, notch + 0.05])
        x = (0.9 * head.design.mouth_half_width - inset) * np.sin(angle)
        section = stack(x, y, front - 2.4 + (2.4 - inset) * np.cos(angle))
        sections.append(section if height > 0 else section[::-1])
    first = loop = head.add(sections[0])
    for section in sections[1:]:
        loop = head.extend(loop, section, group)
    head.groups[group] += [tuple(first[::-1]), tuple(loop)]


def _mark_surface(head: Head) -> None:
    """Names the vertices that no edge loop singles out."""
    design = head.design
    spots = {"forehead": (0.0, 5.5), "nose_bridge": (0.0, 0.6), "nose_tip": (0.0, -2.6), "chin": (0.0, -8.7)}
    for name, side in SIDES.items():
        spots[f"nose_wing_{name}"] = (side * 1.2 * design.nose_size, -2.85)
        spots[f"cheek_{name}"] = (side * 4.0, -2.8)
        spots[f"jaw_{name}"] = (side * 0.82 * design.jaw_width, -6.8)
    for name, spot in spots.items():
        gaps = np.linalg.norm(head.points - on_face(design, *spot), axis=1)
        head.landmarks[name] = int(gaps.argmin())


def build_head(design: Design) -> Head:
    """Returns a head at rest, before `design.stretch`."""
    head = Head(design)
    grid = Grid(head)
    for name, side in SIDES.items():
        _add_lids(head, grid, name, side)
        _add_brow(head, grid, name, side)
        _add_ear(head, grid, side)
    _add_mouth(head, grid)
    grid.finish()
    for name, side in SIDES.items():
        _add_eyeball(head, name, side)
    _add_teeth(head, "teeth_upper", MOUTH_Y - 0.3, 1.0, 8.0)
    _add_teeth(head, "teeth_lower", MOUTH_Y - 0.15, -0.7, 7.7)
    head.drop_unused_points()
    head.start_quads_on_short_diagonals()
    _mark_surface(head)
    return head
