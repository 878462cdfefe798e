# shellcheck shell=bash
from_debian nats-server
