# shellcheck shell=bash
# For systemd-analyze, which checks the units in docs/automations.md. Debian's Chromium brings it in already.
from_debian systemd
