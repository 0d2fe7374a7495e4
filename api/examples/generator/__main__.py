"""Rewrites the sample meshes and landmarks."""

from pathlib import Path

from .files import sample_files

for name, text in sample_files().items():
    (Path(__file__).resolve().parents[1] / "meshes" / name).write_bytes(text.encode())
