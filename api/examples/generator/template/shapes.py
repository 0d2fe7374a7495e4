"""All 52 shapes."""

from __future__ import annotations

from ..sculpt import Floats
from .lower_face import corner_shapes, jaw_shapes, lip_shapes
from .mesh import Mesh
from .tissue import Tissue
from .upper_face import brow_shapes, cheek_shapes, eye_shapes

# In the order of Apple's list, which face trackers send their weights in.
NAMES = """
    eyeBlinkLeft eyeLookDownLeft eyeLookInLeft eyeLookOutLeft eyeLookUpLeft eyeSquintLeft eyeWideLeft
    eyeBlinkRight eyeLookDownRight eyeLookInRight eyeLookOutRight eyeLookUpRight eyeSquintRight eyeWideRight
    jawForward jawLeft jawRight jawOpen mouthClose mouthFunnel mouthPucker mouthLeft mouthRight
    mouthSmileLeft mouthSmileRight mouthFrownLeft mouthFrownRight mouthDimpleLeft mouthDimpleRight
    mouthStretchLeft mouthStretchRight mouthRollLower mouthRollUpper mouthShrugLower mouthShrugUpper
    mouthPressLeft mouthPressRight mouthLowerDownLeft mouthLowerDownRight mouthUpperUpLeft mouthUpperUpRight
    browDownLeft browDownRight browInnerUp browOuterUpLeft browOuterUpRight
    cheekPuff cheekSquintLeft cheekSquintRight noseSneerLeft noseSneerRight tongueOut
"""


def build_shapes(mesh: Mesh) -> dict[str, Floats]:
    """Maps each name to the displacement of every vertex."""
    tissue = Tissue(mesh)
    shapes: dict[str, Floats] = {}
    for region in (eye_shapes, brow_shapes, cheek_shapes, jaw_shapes, lip_shapes, corner_shapes):
        for name, motion in region(tissue).items():
            if name.endswith("Left"):
                shapes |= {name: motion, name.replace("Left", "Right"): mesh.mirrored(motion)}
            else:
                shapes[name] = tissue.both(motion) / 2  # Rounding errors must not differ between the sides.
    return {name: shapes[name] for name in NAMES.split()}
