# shellcheck shell=bash
from_npm @modelcontextprotocol/conformance@0.1.16
