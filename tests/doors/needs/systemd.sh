# shellcheck shell=bash
# For systemd-analyze, which checks the units in docs/automations.md.
from_debian systemd
