# shellcheck shell=bash
from_pypi 'pytest==9.*' 'pytest-timeout==2.*' 'pytest-xdist==3.*' 'jsonschema==4.*' 'pexpect==4.*' 'httpx==0.29.*' \
    'agent-client-protocol==1.2.0' 'mcp==2.4.1' 'pygls==3.0.*' 'playwright==1.66.*' 'nats-py==2.17.*' 'standardwebhooks==1.4.*' \
    'opentelemetry-proto==1.46.2' 'opentelemetry-semantic-conventions==0.67b2' 'openapi-spec-validator==0.9.*' 'cryptography==51.*'
