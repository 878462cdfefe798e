# shellcheck shell=bash
from_debian xvfb xterm x11-utils x11-xkb-utils xdotool openbox
