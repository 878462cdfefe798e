"""The limits of a component, of its manifest, and of an index of packages."""

import gzip
import json
import os

import pytest
from edges import MIB, edges
from fixtures import configure
from harness import ROOT

MANIFEST = b"palisade-manifest"


def keeper():
    return gzip.decompress((ROOT / "tests/plugins/built/keeper.wasm.gz").read_bytes())


def opening(name, size):
    """Of a custom section with so many bytes of content. Its length always takes five bytes."""
    length = 1 + len(name) + size
    return bytes([0, *(length >> shift & 0x7F | 0x80 for shift in (0, 7, 14, 21)), length >> 28, len(name)]) + name


def install(palisade, file):
    ran = palisade.run("plugin", "install", "--yes", file)
    return [row["name"] for row in json.loads(palisade.done("plugin", "list", "--json"))], ran.stderr


@edges(128 * MIB)
def test_a_component_has_128_mebibytes(palisade, size, fits):
    file, component = palisade.base / "keeper.wasm", keeper()
    file.write_bytes(component + opening(b"pad", size - len(component + opening(b"pad", 0))))
    os.truncate(file, size)
    names, said = install(palisade, file)
    assert (names, "larger than 128 MiB" in said) == (["keeper"] * fits, not fits), said


@edges(MIB)
def test_a_manifest_has_a_mebibyte(palisade, size, fits):
    # The manifest is the last section, and two bytes give its length.
    before, _, manifest = keeper().rpartition(bytes([len(MANIFEST)]) + MANIFEST)
    file = palisade.base / "keeper.wasm"
    file.write_bytes(before[:-3] + opening(MANIFEST, size) + manifest.ljust(size))
    names, said = install(palisade, file)
    assert (names, f"more than {MIB} bytes" in said) == (["keeper"] * fits, not fits), said


@pytest.mark.parametrize("full", [False, True], ids=["comment", "entries"])
@edges(8 * MIB)
def test_an_index_has_8_mebibytes(palisade, size, fits, full):
    entry = '[[plugin]]\nname = "{0}"\ndescription = "Search and file the issues of a project."\nsource = "{0}.wasm"\n'
    others = (entry.format(f"p{number:06}") for number in range(75_000 * full))
    palisade.write("index.toml", ("version = 1\n" + "".join(others) + entry.format("tracker")).ljust(size, "#"))
    configure(palisade, f'plugin_indexes = ["{palisade.root}/index.toml"]')
    ran = palisade.run("plugin", "search", "tracker")
    assert ("tracker" in ran.stdout, "larger than 8 MiB" in ran.stderr) == (fits, not fits), ran.text
