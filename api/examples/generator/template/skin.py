"""The skin: a grid from the neck to the crown, with holes that loops of lids, lips and ears fill."""

from __future__ import annotations

import numpy as np

from ..sculpt import Floats, ellipsoid, smoothstep, stack
from ..topology import Indices
from .form import cast, depth, raise_nose, spot, without_nose
from .mesh import Half

EYE = np.array([3.15, 3.55, 7.98])
EYE_RADIUS = 1.45
INNER_CANTHUS, OUTER_CANTHUS = 1.8, 4.48
MOUTH_Y = -3.36
MOUTH_HALF_WIDTH = 2.4
LIP_GAP = 0.03
EAR = np.array([7.2, 1.0, 0.2])

# (degrees from the nose, columns since the last entry)
COLUMNS = ((0, 0), (9, 5), (24, 6), (44, 6), (66, 4), (86, 2), (116, 3), (180, 5))
# A row is cast from a point on the head's axis: (its y, degrees that the rays dip in front, rows since the last entry)
ROWS = (
    (-14, 0, 0), (-10, 10, 3), (-7, 24, 3), (-5.8, 23, 3), (-5.6, 10, 4), (-5.5, 0, 3), (-1.6, 0, 8), (0.6, 0, 9),
    (2, 0, 4), (5.2, 0, 8), (7, 0, 4),
)  # fmt: skip
CROWN_DEGREES = (5, 11, 18, 27, 38, 50, 63, 77)
AXIS_Z = 2.0

# The loops of a lip, from its red border to where it meets the other: (share of its height, rise from the face).
LIP_PROFILE = ((1.0, 0.42), (0.8, 0.53), (0.55, 0.55), (0.3, 0.45), (0.1, 0.25), (0.0, -0.02))
# The loops of the lining: (half width, half height, z in the middle, z at the side).
LINING = (
    (2.4, 0.1, 10.95, 9.85), (2.55, 0.4, 10.78, 9.6), (2.8, 1.0, 10.74, 9.2), (3.1, 1.75, 10.55, 8.6),
    (3.5, 2.1, 9.2, 7.4), (3.6, 2.1, 6.6, 5.6), (2.6, 1.6, 3.9, 3.7),
)  # fmt: skip


def lid_margins(x: Floats) -> tuple[Floats, Floats]:
    """The heights of the left eye's lower and upper lid. The upper peaks nearer the nose, and the lower further out."""
    along = np.clip((x - INNER_CANTHUS) / (OUTER_CANTHUS - INNER_CANTHUS), 0, 1)
    level, arch = 3.27 + 0.18 * along, 4 * along * (1 - along)
    return level - 0.36 * arch * (0.75 + 0.5 * along), level + 0.66 * arch**0.9


def lip_line(x: Floats) -> Floats:
    """The height at which the lips meet."""
    return MOUTH_Y - 0.11 * smoothstep(0.7, MOUTH_HALF_WIDTH + 0.3, np.abs(x))


def _subdivide(table: Floats, fineness: float) -> Floats:
    """Interpolates between a table's rows, as many times as its last column says."""
    knots = np.cumsum(np.round(table[:, -1] * fineness))
    return np.column_stack([np.interp(np.arange(knots[-1] + 1), knots, column) for column in table.T[:-1]])


class Grid:
    def __init__(self, half: Half, fineness: float) -> None:
        self.half = half
        self.azimuths = _subdivide(np.array(COLUMNS), fineness)[:, 0]
        heights, dips = _subdivide(np.array(ROWS), fineness).T
        around = np.radians(self.azimuths)
        lower = -dips[:, None] * np.cos(around / 2) ** 4
        up = np.radians(np.vstack([lower, np.outer(CROWN_DEGREES, np.ones_like(around))]))
        self.heights = np.pad(heights, (0, len(CROWN_DEGREES)), "edge")
        rays = stack(np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up))
        self.vertices = half.add(cast(without_nose, stack(0, self.heights[:, None], AXIS_Z), rays))
        self.kept = np.ones(np.subtract(self.vertices.shape, 1), bool)

    def cut(self, azimuths: tuple[float, float], heights: tuple[float, float]) -> Indices:
        """Removes a block of faces, and returns its vertices."""
        first, last = (np.abs(self.azimuths - azimuth).argmin() for azimuth in azimuths)
        bottom, top = (np.abs(self.heights - height).argmin() for height in heights)
        self.kept[bottom:top, first:last] = False
        return self.vertices[bottom : top + 1, first : last + 1]

    def finish(self) -> None:
        """Adds the faces that no hole removed, and the crown."""
        v = self.vertices
        quads = np.stack([v[:-1, :-1], v[:-1, 1:], v[1:, 1:], v[1:, :-1]], axis=-1)
        self.half.groups["skin"] += map(tuple, quads[self.kept].tolist())
        self.half.loft("skin", [v[-1], self.half.add(cast(without_nose, (0, 7, AXIS_Z), (0, 1, 0)))])


def _rim(block: Indices) -> tuple[Indices, Floats]:
    """A block's outline, anticlockwise from the middle of its outer side, and an angle for each vertex. The middles of
    the outer and the inner side have 0 and pi."""
    middle = len(block) // 2
    upper = np.concatenate([block[middle:-1, -1], block[-1, :0:-1], block[:middle:-1, 0]])
    lower = np.concatenate([block[middle:0:-1, 0], block[0, :-1], block[:middle, -1]])
    angles = [np.linspace(0, np.pi, len(side), endpoint=False) for side in (upper, lower)]
    return np.concatenate([upper, lower]), np.concatenate([angles[0], np.pi + angles[1]])


def _add_lids(half: Half, grid: Grid) -> Indices:
    """Returns the margin of the lids."""
    rim, angles = _rim(grid.cut((9, 41), (2, 5.2)))
    across, up = np.cos(angles), np.sin(angles).round(9)
    x = INNER_CANTHUS + (OUTER_CANTHUS - INNER_CANTHUS) * (1 + across) / 2
    bottom, top = lid_margins(x)
    y = np.where(up > 0, top, bottom)

    def over_ball(x: Floats, y: Floats, lift: Floats | float) -> Floats:
        return EYE[2] + np.sqrt(np.maximum((EYE_RADIUS + lift) ** 2 - (x - EYE[0]) ** 2 - (y - EYE[1]) ** 2, 0))

    # The lids lie on the ball, but for the inner corner, which the canthal ligament holds forward.
    thickness = 0.16 + 0.04 * up + 0.14 * smoothstep(-0.6, -1.0, across)
    margin = over_ball(x, y, thickness)
    excess = margin - np.maximum(depth(x, y), margin)
    loops = []
    for share in (0.76, 0.55, 0.38, 0.23, 0.1):
        px, py, _ = (stack(x, y, 0) * (1 - share) + share * half.points[rim]).T
        face, lid = depth(px, py) + excess * (1 - share) ** 2, over_ball(px, py, thickness + 0.02)
        loops.append(stack(px, py, np.maximum(face, lid) + 0.04 * np.maximum(1 - np.abs(face - lid) / 0.2, 0) ** 2))

    # Behind the margin the skin turns in to the ball, and lines the socket.
    wet = np.maximum(over_ball(x, y, 0.0), margin - 0.28)
    loops += [stack(x, y, margin), stack(x, y, wet), stack(x + 0.05 * across, y + 0.12 * up, wet - 0.3)]
    rows = [half.add(loop) for loop in loops]
    half.loft("skin", [rim, *rows[:-1]], closed=True)
    half.loft("eye_sockets", [*rows[-2:], half.add(EYE)], closed=True)
    return rows[-3]


def _add_lips(half: Half, grid: Grid) -> tuple[Indices, Indices]:
    """Returns the red border of the lips and the line where they meet, each from the lower middle to the upper."""
    block = grid.cut((0, 27), (-5.5, -1.6))
    rim = np.concatenate([block[0, :-1], block[:-1, -1], block[-1, ::-1]])
    corner = block.shape[1] - 1 + len(block) // 2
    angles = np.interp(np.arange(len(rim)), (0, corner, len(rim) - 1), (-1, 0, 1))
    angles = np.pi / 2 * angles * (0.85 + 0.15 * angles**2)
    across, up = np.cos(angles), np.sin(angles)

    x = MOUTH_HALF_WIDTH * across
    seam = lip_line(x) + LIP_GAP / 2 * np.sign(up) * np.abs(up) ** 0.5
    cupids_bow = 0.95 - 0.1 * np.exp(-((x / 0.35) ** 2))
    border_x = x + 0.2 * across**3
    border_y = seam + np.where(up > 0, cupids_bow, 1.0) * up * (0.4 + 0.6 * np.abs(up))
    fullness = up**2 * np.where(up > 0, 1.0, 1.08)

    loops = []
    for share, rise in ((0.72, 0.03), (0.45, 0.1), (0.2, 0.25)):
        px, py, _ = (stack(border_x, border_y, 0) * (1 - share) + share * half.points[rim]).T
        philtrum = 0.08 * (up > 0) * spot(px[:, None] / 0.3)
        loops.append(
            stack(px, py, depth(px, py) + rise * fullness * (1 + 0.25 * up) - philtrum - 0.35 * rise * across**4)
        )
    for share, rise in LIP_PROFILE:
        px, py = x + share * (border_x - x), seam + share * (border_y - seam)
        tuck = (0.2 - 0.1 * share) * across**4
        loops.append(stack(px, py, depth(px, py) + rise * fullness * (1 + 0.15 * share * up) - tuck))
    rows = [half.add(loop) for loop in loops]
    half.loft("skin", [rim, *rows])

    lining = [
        half.add(stack(width * across, lip_line(width * across) + height * up, middle + (side - middle) * across**2))
        for width, height, middle, side in LINING
    ]
    half.loft("mouth_lining", [rows[-1], *lining, half.add((0, MOUTH_Y, 3.0))])
    return rows[-len(LIP_PROFILE)], rows[-1]


def _add_ear(half: Half, grid: Grid) -> None:
    rim, angles = _rim(grid.cut((85, 116), (-1.4, 3.6)))
    # The grid's rows are not evenly spaced, so the loops take their angles from where the rim lies.
    _, y, z = (half.points[rim] - EAR).T
    angles = np.arctan2(y / 2.5, -z / 1.7)
    back, up = np.cos(angles), np.sin(angles)
    root = cast(without_nose, stack(0, EAR[1] + 2.0 * up, EAR[2] - 1.0 * back), (1, 0, 0))
    rows = [rim, half.add(root)]
    for scale, lift in ((0.95, 0.6), (1.0, 0.95), (0.86, 1.05), (0.72, 0.75), (0.45, 0.45)):
        y, behind = 2.8 * scale * up, scale * (1.45 * back * (1 + 0.2 * up) + 0.45 * up) + 0.3
        out = lift * (0.3 + 1.25 * smoothstep(-1.4, 1.6, behind)) + 0.17 * y
        rows.append(half.add(EAR + stack(out, y, -behind)))
    half.loft("skin", [*rows, half.add(EAR + (0, -0.3, 0.2))], closed=True)


def add_skin(half: Half, fineness: float) -> dict[int, int]:
    """Returns the vertices of the iBUG landmarks of the left half and the midline, by their numbers."""
    grid = Grid(half, fineness)
    margin = _add_lids(half, grid)
    border, seam = _add_lips(half, grid)
    _add_ear(half, grid)
    grid.finish()

    skin = np.unique(np.concatenate(half.groups["skin"]))
    near_nose = skin[ellipsoid(half.points[skin], (0, 1.2, 11), (2.6, 4.4, 2.6)) < 0]
    near_nose = near_nose[(half.points[near_nose, 0] < INNER_CANTHUS - 0.1) | (half.points[near_nose, 1] < 2.3)]
    half.points[near_nose] = raise_nose(half.points[near_nose])

    midline = skin[np.abs(half.points[skin, 0]) < 1e-6]
    upper_seam, lower_seam = (
        seam[side * (half.points[seam, 1] - lip_line(half.points[seam, 0])) > 0] for side in (1, -1)
    )
    # fmt: off
    places: tuple[tuple[Indices, dict[int, tuple[float, float, float]]], ...] = (
        (midline, {8: (0, -7.6, 10.4), 27: (0, 3.7, 10.7), 28: (0, 2.6, 11.5), 29: (0, 1.6, 12.3), 30: (0, 0.4, 13),
                   33: (0, -1.2, 11.6)}),
        (skin, {9: (1.5, -7.3, 10.2), 10: (3, -6.9, 8.8), 11: (4.3, -6.1, 7.3), 12: (5.7, -4.5, 6),
                13: (6.5, -2.4, 5.2), 14: (6.9, -0.5, 4.5), 15: (7.2, 1.5, 4), 16: (7.3, 3.6, 3.7),
                22: (1.2, 5.8, 10.7), 23: (2.4, 6.1, 10.4), 24: (3.8, 6.1, 9.8), 25: (4.9, 5.9, 9),
                26: (5.8, 5.2, 7.9), 34: (0.6, -1.15, 11.3), 35: (1.25, -1.1, 10.9)}),
        (margin, {42: (1.7, 3.27, 9.2), 43: (2.7, 3.9, 9.5), 44: (3.75, 3.9, 9.4), 45: (4.6, 3.45, 8.6),
                  46: (3.75, 3.05, 9.3), 47: (2.7, 3.05, 9.4)}),
        (border, {51: (0, -2.5, 11.8), 52: (0.7, -2.4, 11.7), 53: (1.7, -2.8, 11.1), 54: (2.7, -3.47, 10.1),
                  55: (1.8, -4, 10.9), 56: (1, -4.3, 11.3), 57: (0, -4.4, 11.6)}),
        (seam, {64: (2.5, -3.47, 10)}),
        (upper_seam, {62: (0, -3.3, 11.2), 63: (1, -3.3, 11)}),
        (lower_seam, {65: (1, -3.4, 11), 66: (0, -3.4, 11.2)}),
    )
    # fmt: on
    return {number: half.nearest(place, among) for among, marks in places for number, place in marks.items()}
