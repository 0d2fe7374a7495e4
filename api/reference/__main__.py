"""Usage: python3 -m api.reference < openapi.yaml > reference.html"""

import sys

import yaml

from .page import page

sys.stdout.buffer.write(page(yaml.safe_load(sys.stdin.buffer)).encode())
