# shellcheck shell=bash
# .ci/run has both on PATH already.
version=0.1.16
if [[ $(conformance --version 2>/dev/null) == "$version" ]]; then
    ln -s "$(command -v conformance)" suite
else
    from_npm "@modelcontextprotocol/conformance@$version"
    ln -s node_modules/.bin/conformance suite
fi
# The suite needs a newer Node than Debian's.
if node --eval 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null; then
    ln -s "$(command -v node)" node
else
    from_conda 'nodejs=22'
    ln -s conda/bin/node node
fi
