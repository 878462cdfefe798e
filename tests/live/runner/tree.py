"""A project's files by relative path. An agent has made some of these trees, so no link is followed."""

import hashlib
import os
import shutil
from pathlib import Path, PurePosixPath

Tree = dict[PurePosixPath, Path]
LEFT_OUT = {".git", "__pycache__"}


def read(root: Path) -> Tree:
    found: Tree = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in LEFT_OUT]
        for path in (Path(folder, name) for name in folders + files if name not in LEFT_OUT):
            if path.is_symlink() or path.is_file():
                found[PurePosixPath(path.relative_to(root))] = path
    return found


def write(tree: Tree, root: Path) -> None:
    root.mkdir(parents=True)
    for name, source in tree.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, root / name, follow_symlinks=False)


def digest(tree: Tree) -> str:
    whole = hashlib.sha256()
    for name, path in sorted(tree.items()):
        if path.is_symlink():
            content = os.readlink(path)
        else:
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        whole.update(repr((str(name), content)).encode())
    return whole.hexdigest()[:16]
