"""The generator's dressed, skinned character, built once for each set of options.

    one = character("other_head", teeth="welded")
    one.glb, one.points[one.parts["shirt"]], one.landmarks["chin"], one.shapes["jaw_open"]

The options are those of generator.character.build_character. Tests share the arrays, so these are read-only.
"""

from functools import cache

from transfer_heads import HEAD, OTHER_HEAD  # which puts the generator on the path

# isort: split
from generator.character import build_character

EXPRESSIVE = ("skin", "teeth_lower", "tongue", "lashes", "brows", "beard")
WORN = ("shirt", "trousers", "hair", "glasses")


@cache
def character(head="head", **options):
    built = build_character({"head": HEAD, "other_head": OTHER_HEAD}[head], **options)
    for array in (built.points, built.triangles, *built.parts.values(), *built.shapes.values()):
        array.flags.writeable = False
    return built
