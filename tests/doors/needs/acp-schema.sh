# shellcheck shell=bash
# For the protocol's JSON Schema, which the TypeScript SDK ships.
from_npm --legacy-peer-deps @agentclientprotocol/sdk@2.14.0
