# shellcheck shell=bash
from_npm @modelcontextprotocol/conformance@0.1.16
# The suite needs a newer Node than Debian's.
from_conda 'nodejs=22'
