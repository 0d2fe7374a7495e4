"""Runs trimesh's optimal-step non-rigid ICP on the arrays in one file, and saves the result in another.

It is a program of its own because Debian has no trimesh, so another Python may have to run it.
"""

import sys
import time

import numpy as np
import trimesh

job = np.load(sys.argv[1])
start = time.perf_counter()
marks, targets = job["landmarks"], job["scan"][job["scan_landmarks"]]
placing = trimesh.registration.procrustes(job["mesh"][marks], targets, reflection=False)[0]
mesh = trimesh.Trimesh(trimesh.transform_points(job["mesh"], placing), job["triangles"], process=False)
scan = trimesh.Trimesh(job["scan"], job["scan_triangles"], process=False)
result = trimesh.registration.nricp_amberg(mesh, scan, source_landmarks=marks, target_positions=targets)
np.savez(sys.argv[2], result=result, seconds=time.perf_counter() - start, version=trimesh.__version__)
