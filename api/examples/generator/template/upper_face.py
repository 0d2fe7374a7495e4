"""The shapes of the left eye, the brows, the cheeks and the nose."""

from __future__ import annotations

import numpy as np

from ..sculpt import Floats, smoothstep
from .skin import EYE
from .tissue import Tissue, scaled

GAZE_SIDEWAYS, GAZE_UP, GAZE_DOWN = np.radians((28, 20, 25))
LOWER_LID_SHARE = 0.1  # of a blink; the upper lid covers the rest
LID_OVERLAP = 0.02  # of the opening, so that no slit is left


def _slide_lids(t: Tissue, upper: float, lower: float, left: float = 0.0) -> Floats:
    """Turns the lids about the eyeball. Each margin rises by a share of the opening, and moves left by an angle."""
    rise = np.where(t.on_upper_lid, upper, lower) * (t.lid_top - t.lid_bottom) * t.lids
    _, y, z = (t.mesh.points - EYE).T
    radius = np.maximum(np.hypot(y, z), 0.5)
    down = np.arcsin(np.clip(y / radius, -1, 1)) - np.arcsin(np.clip((y + rise) / radius, -0.98, 0.98))
    held = 0.45 + 0.55 * (t.lid_top - t.lid_bottom)  # The corners are tied to the bone.
    return t.turn(EYE, down * (rise != 0) * smoothstep(0.98, 0.8, np.abs(y) / radius), left * held * t.lids)


def _look(t: Tissue, down: float = 0.0, left: float = 0.0) -> Floats:
    return t.mesh.within("eye_left")[:, None] * t.turn(EYE, down, left)


def eye_shapes(t: Tissue) -> dict[str, Floats]:
    # The ring muscle of the eye is anchored by the nose, so it draws the lower lid that way.
    gather = t.pull((4.2, 2.0), (1.9, 1.6), (-0.16, 0.2, 0.09))
    return {
        "eyeBlinkLeft": _slide_lids(t, LOWER_LID_SHARE - 1 - LID_OVERLAP, LOWER_LID_SHARE, -0.05) + 0.25 * gather,
        "eyeLookDownLeft": _look(t, down=GAZE_DOWN) + _slide_lids(t, -0.52, -0.22),
        "eyeLookInLeft": _look(t, left=-GAZE_SIDEWAYS) + _slide_lids(t, 0, 0, -0.14),
        "eyeLookOutLeft": _look(t, left=GAZE_SIDEWAYS) + _slide_lids(t, 0, 0, 0.14),
        "eyeLookUpLeft": _look(t, down=-GAZE_UP) + _slide_lids(t, 0.29, 0.14),
        "eyeSquintLeft": _slide_lids(t, -0.06, 0.26, -0.04) + gather,
        "eyeWideLeft": _slide_lids(t, 0.3, -0.04),
    }


def brow_shapes(t: Tissue) -> dict[str, Floats]:
    # The frontalis lifts the brow, and the forehead slides back over the skull with it.
    slope = 0.1 + 0.45 * smoothstep(5.5, 9.0, t.y)
    lift = np.array([0, 1.0, 0]) - scaled(slope, (0, 0, 1))
    inner = t.pull((1.5, 6.3), (2.0, 3.0), 0.62 * lift + (-0.04, 0, 0.08))
    return {
        # The corrugator draws the brow in and down.
        "browDownLeft": t.pull((3.4, 6.0), (2.7, 2.3), np.array([-0.34, 0, 0.14]) - 0.56 * lift),
        "browInnerUp": t.both(inner),
        "browOuterUpLeft": t.pull((4.6, 6.3), (2.1, 2.5), 0.8 * lift + (0.08, 0, -0.08)),
    }


def cheek_shapes(t: Tissue) -> dict[str, Floats]:
    squint = t.pull((4.6, 0.9), (2.4, 2.7), (-0.05, 0.6, 0.24)) + t.pull((4.0, -2.6), (2.0, 2.2), (0.12, 0.22, 0.0))

    # The levator of the nose's wing bunches the cheek beside the nose, and the procerus lowers the brow's inner end.
    sneer = t.pull((1.7, -0.5), (1.7, 2.4), (0.03, 0.8, 0.0)) + t.pull(
        (3.2, 0.0), (2.1, 2.6), scaled(t.cheek, (-0.08, 0.3, 0.24))
    )
    sneer = scaled(t.upper, sneer) + t.pull((1.6, 5.3), (1.7, 1.4), (-0.12, -0.3, 0.05))

    # Air fills the cheeks and the space behind the lips, which hold it in.
    puff = t.both(t.pull((4.2, -2.9), (2.6, 3.0), (0.8, 0.08, 0.75)))
    puff += t.both(t.pull((2.3, -3.4), (1.7, 1.9), (-0.68, 0, 0.15)))
    puff += t.pull((0, -3.3), (3.0, 2.3), (0, 0.08, 0.65)) - t.pull((0, -3.4), (2.2, 0.9), (0, 0, 0.15))
    return {
        "cheekPuff": puff,
        "cheekSquintLeft": squint + _slide_lids(t, 0, 0.15),
        "noseSneerLeft": sneer + _slide_lids(t, 0, 0.06),
    }
