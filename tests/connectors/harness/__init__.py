"""What the connectors' tests share."""

import os
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TOOLS = Path(os.environ.get("PALISADE_TOOLS") or Path(tempfile.gettempdir(), f"palisade-tools-{os.geteuid()}"))


def installed(name, suite="connectors"):
    """The folder that needs/NAME.sh has filled."""
    assert (TOOLS / name / "installed").exists(), f"run tests/install {suite} {name}"
    return TOOLS / name
