"""Tools that use all of palisade.py, for the end-to-end tests. more.js has the same."""

from typing import Literal

import palisade


@palisade.tool("read", "write")
def survey(paths: list[str], glob: str | None = None) -> object:
    """Copy some files, and then look around."""
    for path in paths * 70:
        palisade.write(f"copy/{path}", palisade.read_text(path))
    palisade.progress("copied")
    palisade.log("copied")
    return (
        f"{' '.join(palisade.walk('copy', glob))} {palisade.search('é', 'copy')[0][1]}"
    )


@palisade.tool()
def keep(span: Literal["session", "user"], value: str | None = None) -> object:
    """Set a key, and say what was there."""
    before = [palisade.get_state(span, "k"), *palisade.state_keys(span)]
    palisade.set_state(span, "k", value)
    return before[0] and " ".join(map(str, before))


@palisade.tool("execute")
def script(text: str) -> str:
    """Run a script."""
    status, output = palisade.run("sh", "-c", text)
    return f"{status} {output}"


@palisade.tool("external", "write")
def send() -> str:
    """Post to the service."""
    got = palisade.request("POST", palisade.origin("service"), {"x-own": "1"}, "é")
    return f"{got.status} {got.headers['x-answer']} {got.body.decode()}"


@palisade.tool()
def fail(how: int) -> str:
    """Go wrong."""
    if how == 1:
        raise palisade.ToolError("limit", "Too many.")
    if how == 2:
        palisade.write("a", "")
    if how == 3:
        palisade.reveal("service")
    raise ValueError("a bug")
