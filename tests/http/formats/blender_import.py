"""Runs inside Blender: imports an FBX, and writes what it found as JSON. The two paths follow `--`."""

import json
import sys

import bpy
import numpy as np

# Blender 3.4's importer uses a name that NumPy 1.24 removed.
vars(np).setdefault("bool", bool)

source, result = sys.argv[-2:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.fbx(filepath=source)
found = {
    "points": [],
    "weight_sums": [],
    "bones": {},
    "reaches": {},
    "keys": {},
    "materials": [each.name for each in bpy.data.materials],
}
for each in bpy.data.objects:
    world = each.matrix_world
    if each.type == "ARMATURE":
        found["bones"] |= {bone.name: list(world @ bone.head_local) for bone in each.data.bones}
    if each.type != "MESH":
        continue
    posed = each.evaluated_get(bpy.context.evaluated_depsgraph_get())
    found["points"] += [list(world @ vertex.co) for vertex in posed.data.vertices]
    found["weight_sums"] += [sum(group.weight for group in vertex.groups) for vertex in each.data.vertices]
    basis, *keys = each.data.shape_keys.key_blocks if each.data.shape_keys else [None]
    for key in keys:
        reach = max((world @ a.co - world @ b.co).length for a, b in zip(key.data, basis.data))
        found["reaches"][key.name] = max(reach, found["reaches"].get(key.name, 0))
render = bpy.context.scene.render
for action in bpy.data.actions:
    for curve in action.fcurves:
        seconds = [(key.co.x - action.frame_range[0]) * render.fps_base / render.fps for key in curve.keyframe_points]
        found["keys"][curve.data_path] = [seconds, [key.co.y for key in curve.keyframe_points]]
with open(result, "w") as file:
    json.dump(found, file)
