"""The shapes of the jaw, the lips and the tongue. "Left" is the face's own, also as a direction."""

from __future__ import annotations

import numpy as np

from ..sculpt import Floats, smoothstep, stack
from .form import spot
from .organs import TONGUE_TIP
from .skin import MOUTH_HALF_WIDTH, MOUTH_Y
from .tissue import Tissue, scaled

JAW_HINGE = np.array([0.0, 1.5, 1.5])
JAW_TURN = np.radians(17)
JAW_GLIDE = np.array([0.0, -0.35, 0.3])  # The condyles slide forward and down as the jaw opens.
JAW_SWING = np.radians(5.2)
SEALED_LIPS_SHARE = 0.2  # of the jaw's motion, for lips that stay shut while it opens
TONGUE_GAP = 0.26  # of jawOpen, to let the tongue between the teeth
CORNER = (MOUTH_HALF_WIDTH + 0.3, MOUTH_Y)


def _on_jaw(t: Tissue, below_mouth: Floats) -> Floats:
    """How far each vertex follows the jaw. The skin lets go towards the cheekbones, the ears and the throat."""
    share = below_mouth * smoothstep(2.5, -2.5, t.y) * smoothstep(0.5, 7.5, t.z)
    share *= smoothstep(-13.0, -7.0, t.y - 0.35 * np.maximum(7 - t.z, 0))
    lining = t.mesh.within("mouth_lining") * smoothstep(9.0, 7.0, t.z)
    share += lining * (below_mouth - share)
    return np.where(t.mesh.within("teeth_lower", "gums_lower", "tongue"), 1.0, t.soft * share)


def _below_mouth(t: Tissue) -> Floats:
    """1 on the lower lip and the chin, 0 on the upper lip, and between them on the cheeks."""
    return np.interp(t.side, np.linspace(-1, 1, 9), (1, 0.83, 0.67, 0.52, 0.39, 0.27, 0.17, 0.08, 0))


def _open(t: Tissue, share: Floats, amount: float = 1.0) -> Floats:
    motion = scaled(share, t.turn(JAW_HINGE, down=amount * JAW_TURN) + amount * JAW_GLIDE)
    # The throat cannot give way backward, so the flesh under the chin bulges down instead.
    throat = smoothstep(-5.5, -8.5, t.y) * smoothstep(10.5, 4.0, t.z)
    return motion * stack(1, 1 + 0.3 * throat, 1 - 0.8 * throat)


def jaw_shapes(t: Tissue) -> dict[str, Floats]:
    below = _below_mouth(t)
    share = _on_jaw(t, below)

    # Stretched cheeks sink in, and draw the mouth's corners together and along the teeth.
    hollow = t.both(t.pull((3.6, -3.4), (2.0, 2.4), (-0.3, 0, 0.12)))
    jaw_open = _open(t, share) + hollow

    # With the lips shut, the skin from the nose to the chin shares the stretch. It must stay before the upper teeth.
    sealed = np.interp(t.height, (-3.4, -0.6, 0.6, 2.4), (1, SEALED_LIPS_SHARE + 0.04, SEALED_LIPS_SHARE - 0.04, 0))
    near = smoothstep(6.0, 2.6, np.abs(t.x)) * smoothstep(4.0, 8.0, t.z)
    closed = (
        _open(t, _on_jaw(t, below + near * (sealed - below))) + hollow + t.pull((0, -3.6), (2.8, 1.7), (0, 0, 0.25))
    )

    # Sideways and forward the lips stay in touch, so the upper one is dragged along a little.
    dragged = share + 0.25 * (1 - share) * t.patch((0, MOUTH_Y), (3.0, 1.5))
    return {
        "jawForward": scaled(share, (0, -0.12, 0.92))
        + t.pull((0, MOUTH_Y), (3.0, 1.2), scaled(t.upper, (0, -0.12, 0.1))),
        "jawLeft": scaled(dragged, t.turn(JAW_HINGE, left=JAW_SWING)),
        "jawOpen": jaw_open,
        "mouthClose": closed - jaw_open,
        "tongueOut": _open(t, share, TONGUE_GAP) + TONGUE_GAP * hollow + _tongue_out(t),
    }


def _tongue_out(t: Tissue) -> Floats:
    """The tongue lengthens, narrows and flattens to pass the teeth, and its tip droops over the lip."""
    reach, tip = smoothstep(2.5, 9.0, t.z), smoothstep(8.0, 10.0, t.z)
    body = smoothstep(4.5, 7.0, t.z)
    rise = body * (0.63 - 0.4 * (t.y - TONGUE_TIP[1])) - 0.3 * tip
    return scaled(t.mesh.within("tongue").astype(np.float64), stack(-0.12 * t.x * body, rise, 3.7 * reach))


def _lips(t: Tissue, height: float) -> Floats:
    """1 where the lips meet, falling off past the corners and over `height`."""
    return t.face * smoothstep(4.2, 0.6, np.abs(t.x)) * spot(t.height[:, None] / height)


def _purse(t: Tissue, narrowing: float, forward: float) -> Floats:
    """The ring muscle of the mouth draws the corners together, and the lips forward off the teeth."""
    ring = t.patch((0, MOUTH_Y), (4.6, 2.2)) * smoothstep(0.8, -2.2, t.y - 0.5 * np.abs(t.x))
    gathered = scaled(ring, stack(-narrowing * t.x, 0.05, forward * (1 + 0.09 * t.x**2)))
    return gathered + scaled(_lips(t, 1.25), stack(0, 0.55 * t.height, 0.3))


def _roll(t: Tissue, lip: Floats, sign: int) -> Floats:
    """The red of a lip turns in over the teeth: it flattens against them, and sinks into the line of the mouth."""
    proud = smoothstep(10.1, 11.9, t.z + 0.19 * t.x**2)
    towards_line = -(0.85 * t.height + 0.12 * sign) * _lips(t, 1.45) * (0.35 + 0.65 * proud)
    return scaled(lip, stack(0, towards_line, -0.95 * proud * _lips(t, 1.3)))


def lip_shapes(t: Tissue) -> dict[str, Floats]:
    parted = t.side * np.abs(t.side) * _lips(t, 1.5)

    # Lips that move sideways slide around the arch of the teeth.
    sideways = 1.35 * t.patch((0.3, MOUTH_Y), (4.0, 2.6)) * smoothstep(1.5, -2.5, t.y - 0.5 * np.abs(t.x))
    around = -np.tanh((t.x + sideways / 2) / 3.0) * 0.75 * sideways
    to_left = stack(sideways, 0, around) + t.pull((3.2, -2.8), (2.2, 2.2), (0, 0.42, 0))
    to_left += t.pull((4.6, -0.8), (1.8, 2.0), (0.1, 0.1, 0.3))

    upper_up = t.pull((1.25, -2.6), (1.6, 1.9), (0.1, 0.68, 0.02))
    upper_up += t.pull((3.0, -0.3), (2.0, 2.2), scaled(t.cheek, (0.05, 0.26, 0.24)))
    lower_down = t.pull((1.2, -4.1), (1.6, 2.2), (0.1, -0.52, 0.0)) + t.pull((1.5, -6.2), (1.8, 1.5), (0.04, 0, -0.1))

    # The mentalis pushes the chin's pad and the lower lip up and out, and the upper lip gives way.
    chin = t.pull((0, -6.2), (2.7, 2.2), (0, 0.62, 0.32))
    pout = t.pull((0, -3.9), (2.3, 1.3), stack(0, 0.32, 0.12 + 0.4 * t.lower))
    return {
        "mouthFunnel": _purse(t, 0.22, 0.45) + scaled(parted, stack(0, 0.4 + 0.2 * t.lower, 0)),
        "mouthPucker": _purse(t, 0.41, 0.62),
        "mouthLeft": to_left,
        "mouthRollLower": _roll(t, t.lower, -1) + t.pull((0, -5.6), (2.4, 1.3), (0, 0.2, 0.08)),
        "mouthRollUpper": _roll(t, t.upper, 1) + t.pull((0, -1.6), (2.2, 0.9), (0, -0.15, 0)),
        "mouthShrugLower": chin + pout,
        "mouthShrugUpper": scaled(t.upper, t.pull((0, -2.9), (1.9, 1.4), (0, 0.52, 0.1))),
        "mouthLowerDownLeft": scaled(t.lower, lower_down),
        "mouthUpperUpLeft": scaled(t.upper, upper_up),
    }


def _draw_corner(t: Tissue, height: float, motion: tuple[float, float, float], width: float = 2.6) -> Floats:
    """Pulls the left corner. The lips stretch evenly from the middle, and bend into an arc."""
    along = np.logaddexp(0, 2.5 * t.x) / (2.5 * CORNER[0])
    along /= (1 + along**8) ** (1 / 8)
    reach = t.face * t.free * spot(np.column_stack([np.maximum(t.x - CORNER[0], 0) / width, t.height / height]))
    return scaled(reach * smoothstep(-2.0, 0.0, t.x), stack(along, along**1.8, along**1.5) * motion)


def corner_shapes(t: Tissue) -> dict[str, Floats]:
    """Each of these muscles pulls the knot at the mouth's corner its own way, and the flesh bunches up ahead of it."""
    smile = _draw_corner(t, 2.4, (0.74, 1.0, -0.85)) + t.pull((0.9, MOUTH_Y), (1.7, 1.7), (0, 0.13, -0.1))
    smile += t.pull((4.0, -0.7), (2.3, 2.4), scaled(t.cheek, (0.18, 0.36, 0.46)))
    frown = _draw_corner(t, 1.8, (0.14, -0.55, -0.1), 1.3) + t.pull((2.8, -6.0), (2.0, 1.3), (0.08, 0.03, 0.16))
    dimple = _draw_corner(t, 1.6, (0.38, 0.3, -0.58), 1.3) + t.pull((4.4, -1.6), (1.6, 1.8), (0.08, 0.06, 0.16))
    stretch = _draw_corner(t, 2.0, (0.72, -0.32, -0.62), 1.6) + t.pull((5.0, -4.2), (1.5, 2.2), (0.15, 0, 0.1))

    # Pressed lips thin against each other, and the chin comes up behind the lower one.
    thinning = scaled(-0.4 * t.height * _lips(t, 1.1) * t.left_share(1.6), (0, 1, 0))
    press = (
        thinning + t.pull((2.0, -4.8), (2.0, 2.1), (0.03, 0.22, 0.1)) + t.pull(CORNER, (1.4, 1.4), (0.14, 0.1, -0.04))
    )
    return {
        "mouthSmileLeft": smile,
        "mouthFrownLeft": frown,
        "mouthDimpleLeft": dimple,
        "mouthStretchLeft": stretch,
        "mouthPressLeft": press,
    }
