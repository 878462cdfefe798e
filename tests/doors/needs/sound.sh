# shellcheck shell=bash
from_debian espeak-ng ffmpeg flite pulseaudio pulseaudio-utils
