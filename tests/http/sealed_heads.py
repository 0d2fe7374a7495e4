"""Heads whose mouths lack something, made from the template, and a judge of what a rig shows of their insides.

They are in centimetres, with y up and the face toward +z.
"""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import transfer_heads  # noqa: F401 (puts the generator on the path)
from meshes import grid
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

# isort: split
sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))
from generator.template.head import build_head  # noqa: E402
from render import rasterise  # noqa: E402

TEMPLATE, MARKS = build_head()
LIPS = TEMPLATE.points[MARKS[[62, 66]]].mean(axis=0)
OUTSIDE = ("skin", "eye_sockets", "eye_left", "eye_right")
ORGANS = ("teeth_upper", "teeth_lower", "gums_upper", "gums_lower", "tongue")


@dataclass(frozen=True)
class Head:
    points: np.ndarray
    faces: list

    @property
    def triangles(self):
        return np.array([(face[0], b, c) for face in self.faces for b, c in zip(face[1:], face[2:])])

    def json(self, **members):
        return {"vertices": self.points, "faces": self.faces, **members}


def without_unused(points, faces):
    used = np.unique(np.concatenate(faces))
    return Head(points[used], [np.searchsorted(used, face).tolist() for face in faces])


@cache
def modelled(*inside, sealed=False):
    """The template's outside, with these groups of its mouth. Sealed, its lips share the vertices where they meet."""
    points, joined = TEMPLATE.points.copy(), np.arange(len(TEMPLATE.points))
    if sealed:
        seam = np.flatnonzero(TEMPLATE.within("skin") & TEMPLATE.within("mouth_lining"))
        for pair in cKDTree(points[seam, :1]).query_pairs(1e-4):
            points[seam[list(pair)]] = points[seam[list(pair)]].mean(axis=0)
            joined[seam[max(pair)]] = seam[min(pair)]
    return without_unused(points, [joined[list(face)] for name in OUTSIDE + inside for face in TEMPLATE.groups[name]])


def look(points, triangles, centre, width, size, yaw=0):
    """For each pixel from the top down: the nearest triangle or -1, whether it faces the viewer, and its weights."""
    turned = (points - centre) @ Rotation.from_euler("y", yaw, degrees=True).as_matrix().T / width
    corners = ((turned * (1, -1, 1) + 0.5) * size - 0.5)[triangles]
    seen, weights = rasterise(corners, size)
    is_front = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] < 0
    return seen, (seen >= 0) & is_front[seen], weights


@cache
def scanned(size=110, tilt=0.2):
    """One sheet over all that a scanner sees, eyes and lips too. Its grid is tilted, so no edge follows the lips."""
    head, width, centre = modelled(sealed=True), 20, np.array([0, 0.5, 0])
    turn = Rotation.from_euler("z", tilt).as_matrix()
    seen, is_front, weights = look((head.points - centre) @ turn, head.triangles, 0, width, size)
    points = np.einsum("pk,pkj->pj", weights, head.points[head.triangles[seen]])
    quads = np.array(grid(size)[1])[:, ::-1]
    quads = quads[(is_front & (points[:, 2] > 4))[quads].all(axis=1)]
    return without_unused(points, np.vstack([quads[:, :3], quads[:, [0, 2, 3]]]))


def leaks(points, triangles, is_inside, yaw):
    """The pixels where the inside shows through the skin, and where the mouth shows what is behind it."""
    view = (LIPS - (0, 1, 2), 9, 120, yaw)
    near = (np.abs(points[triangles] - LIPS) < (7, 7, 11)).all(axis=2).any(axis=1)
    triangles, is_inside = triangles[near], is_inside[near]
    seen, is_front, _ = look(points, triangles, *view)
    bare, is_skin_in_front, weights = look(points, triangles[~is_inside], *view)
    shows_inside = (seen >= 0) & is_inside[seen]

    # Skin far behind the mouth is the neck, and the mouth's corners keep within 3.5 cm of its middle.
    skin = np.einsum("pk,pkj->pj", weights, points[triangles[~is_inside][bare]])
    through_skin = shows_inside & is_skin_in_front & (skin[:, 2] > LIPS[2] - 3) & (np.abs(skin[:, 0]) < 5)
    in_middle = np.zeros((120, 120), bool)
    in_middle[30:85, 40:80] = True
    return through_skin.sum(), (in_middle.ravel() & ~is_front & ~shows_inside).sum()
