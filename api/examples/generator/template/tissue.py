"""The regions of the face that muscles act on. All are smooth functions of place, so they suit any topology."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..sculpt import Floats, smoothstep, stack
from .form import spot
from .mesh import Mesh
from .skin import EYE, INNER_CANTHUS, MOUTH_HALF_WIDTH, OUTER_CANTHUS, lid_margins, lip_line

Pair = tuple[float, float]


def scaled(shares: Floats, motion: ArrayLike) -> Floats:
    return shares[:, None] * np.asarray(motion)


class Tissue:
    """Each attribute has a value for each vertex."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.x, self.y, self.z = x, y, z = mesh.points.T
        self.soft = mesh.within("skin", "eye_sockets", "mouth_lining").astype(np.float64)

        # Muscles of expression reach neither the ears nor the scalp nor the throat.
        self.face = self.soft * smoothstep(2.5, 7.0, z) * smoothstep(-10.5, -7.5, y) * smoothstep(12.0, 9.0, y)

        # In elliptic coordinates with the mouth's corners as foci, `side` jumps from -1 to 1 between the lips and is
        # smooth everywhere else. Deep in the mouth the lining is one sheet, so there it must not jump.
        self.height = y - lip_line(x)
        flat = (x + 1j * np.abs(self.height)) / MOUTH_HALF_WIDTH
        side = np.sign(self.height) * np.sin(np.arccos(flat).real)
        side *= np.tanh(np.hypot(np.abs(x) - MOUTH_HALF_WIDTH, self.height) / 0.2) ** 0.5  # It is too steep at a focus.
        deep = mesh.within("mouth_lining") * smoothstep(7.5, 4.5, z)
        self.side = side + deep * (np.clip(self.height / 2, -1, 1) - side)
        self.upper = smoothstep(-1.0, 1.0, self.side)
        self.lower = 1 - self.upper

        # The left lids: 1 at a margin, and 0 at the rim of the orbit.
        self.lid_bottom, self.lid_top = lid_margins(x)
        self.on_upper_lid = y > (self.lid_bottom + self.lid_top) / 2
        beyond = np.maximum(np.maximum(y - self.lid_top, self.lid_bottom - y), 0)
        self.off_eye = np.hypot(beyond, x - np.clip(x, INNER_CANTHUS, OUTER_CANTHUS))
        reach = np.where(self.on_upper_lid, 1.15, 1.5)
        self.lids = self.soft * smoothstep(1.0, 0.0, self.off_eye / reach) * smoothstep(EYE[2] - 1, EYE[2] + 0.4, z)

        # The ligaments and the eyeballs hold the lids while the brow and the cheek move.
        self.free = smoothstep(0.0, 1.5, np.minimum(self.off_eye, self.off_eye[mesh.twins]))

        # Cartilage stiffens the nose, and most of all its ridge and tip.
        nose = smoothstep(10.2, 12.4, z) * smoothstep(-2.2, -0.4, y) * smoothstep(4.5, 2.5, y)
        self.free *= 1 - 0.85 * nose

        # How far the skin lies outside the fold that runs from the nose's wing around the mouth's corner.
        fold = np.interp(y, (-6.0, -3.6, -2.2, -0.8, 0.4, 2.0), (3.3, 3.5, 3.15, 2.4, 1.6, 1.0))
        self.cheek = smoothstep(-0.9, 1.3, np.abs(x) - fold)

    def patch(self, centre: Pair, radii: Pair) -> Floats:
        """A patch of the face as it is seen from the front. It falls to a third at the radii, and 0 at twice them."""
        return self.face * self.free * spot((self.mesh.points[:, :2] - centre) / radii)

    def pull(self, centre: Pair, radii: Pair, motion: ArrayLike) -> Floats:
        return scaled(self.patch(centre, radii), motion)

    def both(self, left: Floats) -> Floats:
        return left + self.mesh.mirrored(left)

    def left_share(self, width: float) -> Floats:
        """It adds up to 1 with its mirror image."""
        return smoothstep(-width, width, self.x)

    def turn(self, centre: Floats, down: ArrayLike = 0.0, left: ArrayLike = 0.0) -> Floats:
        """The motion of a rotation that takes what is in front of the centre down, then left, in radians."""
        down, left, offsets = np.asarray(down), np.asarray(left), self.mesh.points - centre
        x, y, z = offsets.T
        y, z = y * np.cos(down) - z * np.sin(down), y * np.sin(down) + z * np.cos(down)
        return stack(x * np.cos(left) + z * np.sin(left), y, z * np.cos(left) - x * np.sin(left)) - offsets
