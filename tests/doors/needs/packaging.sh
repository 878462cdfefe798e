# shellcheck shell=bash
# Of apparmor, only its folders are used: needs/apparmor.sh has the parser.
from_debian apparmor dpkg man-db procps rpm
