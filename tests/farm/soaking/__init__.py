"""The parts of soak.py. They use the helpers of the HTTP tests."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "http"))
