# shellcheck shell=bash
from_pypi 'wasmtime==48.*'
