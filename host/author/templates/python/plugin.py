"""The plugin's tools."""

from typing import Annotated

import palisade


@palisade.tool("read")
def todos(
    path: Annotated[str, "Relative to the workspace."],
    marker: Annotated[str, "What marks a line. Default: TODO."] = "TODO",
) -> str:
    """List the lines of a file that are marked as still to do."""
    lines = enumerate(palisade.read_text(path).split("\n"), start=1)
    found = [f"{number}: {line.strip()}" for number, line in lines if marker in line]
    return "\n".join(found) or f"Nothing is marked {marker}."
