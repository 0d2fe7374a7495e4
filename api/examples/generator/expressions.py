"""Expressions, each a function from a head to the displacement of its vertices."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .sculpt import EYE_Y, MOUTH_Y, Floats, bump, smoothstep, stack
from .topology import Head

JAW_HINGE = np.array([0.0, -2.0, -0.5])
JAW_TURN = np.radians(12)


def turn_down(offsets: Floats, angles: Floats) -> Floats:
    """The displacement of a rotation about the x axis."""
    x, y, z = offsets.T
    cos, sin = np.cos(angles), np.sin(angles)
    return stack(x, y * cos - z * sin, y * sin + z * cos) - offsets


def _on_skin(head: Head, motion: Floats) -> Floats:
    return motion * np.isin(np.arange(len(motion)), head.members("skin"))[:, None]


def blink(head: Head) -> Floats:
    angles = np.zeros(len(head.points))
    angles[list(head.lid_turns)] = list(head.lid_turns.values())
    return turn_down(head.points - head.design.eye_centre(1), angles)


def smile(head: Head) -> Floats:
    x, y, z = head.points.T
    mirrored, width = stack(np.abs(x), y, z), head.design.mouth_half_width
    across = np.clip(x / (1.25 * width), -1, 1)
    corner = bump(mirrored, (width + 0.3, MOUTH_Y + 0.2, 7.3), (2.6, 2.1, 3.5))
    outward = np.sin(np.pi / 2 * across)
    cheek = bump(mirrored, (3.7, -3.0, 7.3), (1.9, 1.6, 3.0)) * smoothstep(-0.3, -1.8, y) * outward**2
    motion = corner[:, None] * stack(0.62 * outward, 0.72 * outward**2, -0.35 * outward**2)
    motion += cheek[:, None] * stack(0.2 * outward, 0.25, 0.22)
    lower_lids = blink(head)
    return _on_skin(head, motion) + 0.9 * lower_lids * (lower_lids[:, 1:2] > 0)


def jaw_open(head: Head) -> Floats:
    x, y, z = head.points.T
    # In elliptic coordinates with the mouth's corners as foci, `above` jumps from -1 to 1 between
    # the lips and is smooth everywhere else.
    height = y - head.design.mouth_line(x) - 0.5 * np.maximum(6.5 - z, 0) * smoothstep(2.8, 5, np.abs(x))
    flat = (x + 1j * np.abs(height)) / head.design.mouth_half_width
    above = np.sign(height) * np.sin(np.arccos(flat).real)
    share = smoothstep(0.7, -1.0, above) * smoothstep(-2.0, 4.0, z)
    share *= smoothstep(-14.0, -9.5, y - 0.6 * np.maximum(5.5 - z, 0))
    share[head.members("teeth_upper")] = 0
    share[head.members("teeth_lower")] = 1
    return turn_down(head.points - JAW_HINGE, JAW_TURN * share * smoothstep(-1.0, -3.0, y))


def brows_up(head: Head) -> Floats:
    x, y, z = head.points.T
    share = smoothstep(EYE_Y + 0.9, EYE_Y + 2.4, y) * smoothstep(8.5, 3.2, y)
    share *= smoothstep(7.0, 3.5, np.abs(x)) * smoothstep(1.0, 5.0, z)
    return _on_skin(head, share[:, None] * stack(0, 0.85, -0.04 * y))


def pucker(head: Head) -> Floats:
    x, y, _ = head.points.T
    around = bump(head.points, (0, MOUTH_Y, 8.3), (4.2, 2.0, 3.5)) * smoothstep(-2.6, -4.4, y)
    height = y - head.design.mouth_line(x)
    pout = 0.45 * height * np.exp(-((height / 0.9) ** 2))
    motion = stack(-0.55 * x, pout - 0.7 * (head.design.mouth_line(x) - MOUTH_Y), 1.05)
    return _on_skin(head, around[:, None] * motion)


EXPRESSIONS: dict[str, Callable[[Head], Floats]] = {
    shape.__name__: shape for shape in (smile, jaw_open, blink, brows_up, pucker)
}
