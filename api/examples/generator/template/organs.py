"""What lies under the skin: eyeballs, teeth, gums and the tongue."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..sculpt import Floats, stack
from .form import unit
from .mesh import Half
from .skin import EYE, EYE_RADIUS

# (degrees from the line of sight, share of the radius). The iris is a shallow dish, so that it reads without a texture.
EYEBALL = ((150, 1), (120, 1), (95, 1), (74, 1), (55, 1), (39, 1), (25, 1), (22, 0.975), (9, 0.955))


@dataclass(frozen=True)
class Arch:
    """A row of teeth, whose middles lie on half an ellipse."""

    name: str
    rootward: int  # the sign of y
    edge: float  # the y of the front teeth's edges
    front: float
    half_width: float
    length: float
    # From the middle: (width, thickness, height of the crown, thickness at the edge as a share, rise of the cusp).
    teeth: tuple[tuple[float, float, float, float, float], ...]

    def place(self, along: Floats, outward: Floats, height: Floats) -> Floats:
        """From distances along the arch, out of it, and from the edge towards the roots."""
        angles = np.linspace(0, 2, 200)
        steps = np.hypot(self.half_width * np.cos(angles), self.length * np.sin(angles)) * angles[1]
        angle = np.interp(along, np.cumsum(steps) - steps[0], angles)
        normal = unit(stack(self.length * np.sin(angle), 0, self.half_width * np.cos(angle)))
        back = self.length * (1 - np.cos(angle))
        # The bite rises towards the back (the curve of Spee), and only the front teeth overlap.
        y = self.edge + 0.05 * back + self.rootward * (height + 0.07 * np.minimum(back, 1))
        return stack(self.half_width * np.sin(angle), y, self.front - back) + outward[..., None] * normal


# The sizes are the averages of dental anatomy, for two incisors, a canine, two premolars and two molars.
# fmt: off
UPPER = Arch("upper", 1, -3.6, 10.38, 2.75, 3.9, (
    (0.86, 0.56, 1.02, 0.25, 0.0), (0.68, 0.52, 0.9, 0.25, 0.03), (0.76, 0.66, 0.96, 0.35, 0.12),
    (0.7, 0.82, 0.8, 0.7, 0.07), (0.67, 0.84, 0.74, 0.7, 0.06), (1.0, 1.0, 0.68, 0.8, 0.02),
    (0.92, 1.0, 0.64, 0.8, 0.02)))
LOWER = Arch("lower", -1, -3.46, 10.08, 2.5, 3.7, (
    (0.54, 0.5, 0.86, 0.25, 0.0), (0.59, 0.52, 0.88, 0.25, 0.0), (0.69, 0.62, 0.96, 0.35, 0.1),
    (0.7, 0.72, 0.8, 0.65, 0.07), (0.71, 0.78, 0.76, 0.7, 0.06), (1.08, 0.98, 0.7, 0.8, 0.02),
    (1.02, 0.96, 0.66, 0.8, 0.02)))
# fmt: on

# Sections of the tongue from its root: (z, y of its middle, half width, half thickness).
TONGUE = (
    (4.0, -4.5, 1.3, 0.5), (4.8, -4.2, 1.8, 0.8), (5.8, -3.9, 1.95, 0.85), (6.8, -3.75, 1.9, 0.8),
    (7.6, -3.75, 1.75, 0.65), (8.3, -3.75, 1.55, 0.5), (8.9, -3.75, 1.25, 0.38), (9.3, -3.75, 0.9, 0.29),
    (9.55, -3.75, 0.5, 0.18),
)  # fmt: skip
TONGUE_TIP = (0, -3.75, 9.65)


def _add_eyeball(half: Half) -> None:
    around = np.arange(16) * np.pi / 8
    rows = [half.add(EYE - (0, 0, EYE_RADIUS))]
    for degrees, share in EYEBALL:
        sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        rows.append(half.add(EYE + share * EYE_RADIUS * stack(sin * np.cos(around), sin * np.sin(around), cos)))
    half.loft("eye_left", [*rows, half.add(EYE + (0, 0, 0.93 * EYE_RADIUS))], closed=True)


def _add_teeth(half: Half, arch: Arch) -> None:
    """Each crown is a stack of rounded squares, which narrow to the neck and thin to the edge."""
    along = np.array([1, 0.8, 0, -0.8, -1, -0.8, 0, 0.8])[:: arch.rootward]
    outward = np.array([0, 0.75, 1, 0.75, 0, -0.75, -1, -0.75])[:: arch.rootward]
    start = 0.0
    for width, thickness, height, edge, cusp in arch.teeth:
        middle, start = start + width / 2, start + width
        rows = []
        for level, wide, thick in (
            (1.15, 0.75, 0.9),
            (0.55, 0.99, 0.7 + 0.3 * edge),
            (0.1, 0.99, edge + 0.12),
            (0, 0.82, edge * 0.8),
        ):
            rise = level * height + (level < 0.5) * cusp * (np.abs(along) - 0.6)
            rows.append(half.add(arch.place(middle + wide * width / 2 * along, thick * thickness / 2 * outward, rise)))
        fissure = half.add(arch.place(np.array(middle), np.array(0.0), np.array(0.08 if edge > 0.5 else -0.7 * cusp)))
        half.loft(f"teeth_{arch.name}", [*rows, fissure], closed=True)


def _add_gums(half: Half, arch: Arch) -> None:
    """A ridge over the necks of the teeth, which reaches further down between each two."""
    widths, thicknesses, heights = np.array(arch.teeth).T[:3]
    ends = np.append(0, np.cumsum(widths))
    middles = ends[:-1] + widths / 2
    rows = []
    for index, along in enumerate(np.sort(np.concatenate([ends, middles]))):
        thick, height = np.interp(along, middles, thicknesses) / 2, np.interp(along, middles, heights)
        edge, reach = (0.9 * height, thick) if index % 2 else (0.72 * height, 0.7 * thick)
        outward = np.array([reach, thick + 0.04, thick - 0.12, -thick - 0.35, -thick - 0.1, -reach])
        rise = np.array([edge, height + 0.15, 1.65, 1.65, height + 0.1, edge])
        rows.append(half.add(arch.place(np.full(6, along), outward, rise)[:: -arch.rootward]))
    end = half.add(arch.place(np.array(ends[-1] + 0.3), np.array(0.0), np.array(1.0)))
    half.loft(f"gums_{arch.name}", [*rows, end], closed=True)


def _add_tongue(half: Half) -> None:
    angles = np.linspace(-np.pi / 2, np.pi / 2, 9)
    groove = 0.16 * (angles == angles[-1])
    rows = [
        half.add(stack(width * np.cos(angles), y + thickness * (np.sin(angles) - groove), z))
        for z, y, width, thickness in TONGUE
    ]
    half.loft("tongue", [half.add((0, -4.7, 3.7)), *rows, half.add(TONGUE_TIP)])


def add_organs(half: Half) -> None:
    _add_eyeball(half)
    for arch in (UPPER, LOWER):
        _add_teeth(half, arch)
        _add_gums(half, arch)
    _add_tongue(half)
