"""Reads an environment's config."""

from configparser import ConfigParser
from pathlib import Path


def load(environment):
    parser = ConfigParser()
    parser.read(Path(__file__).parent / "config" / f"{environment}.ini")
    return {name: dict(parser[name]) for name in parser.sections()}
