"""Procedural sample heads. Rewrite ../meshes with `python3 -m generator` in api/examples.

Lengths are centimetres, +y is up, a head faces +z and its own left is +x.
"""
