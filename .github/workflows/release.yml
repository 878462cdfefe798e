# Builds each system's files. For a tag such as v1.2.3 it also drafts a release of them, for a maintainer to publish.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      TARGET: ${{ matrix.target }}
      # The TLS library's assembly for Windows comes ready made, as the runner has no NASM.
      AWS_LC_SYS_PREBUILT_NASM: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Check that the tag is this version
        if: github.ref_type == 'tag'
        run: |
          package=$(cargo pkgid --locked palisade)
          test "v${package##*[#@]}" = "$GITHUB_REF_NAME"
      - name: Install rpmbuild
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes rpm
      - name: Build
        run: cargo packages
      - name: Bundle the source
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: cargo source-bundle
      - name: Run a tool and a command
        run: |
          palisade=$(find "$PWD/target/dist" -name "palisade-*-$TARGET" -o -name "palisade-*-$TARGET.exe")
          cd "$(mktemp -d)"
          "$palisade" tool call write '{"path": "proof", "content": "written"}'
          test "$(cat proof)" = written
          # Windows has no sandbox, so a command there waits for a person's approval.
          if [[ $RUNNER_OS != Windows ]]; then
            "$palisade" tool call shell '{"command": "cp proof copy"}'
            cmp proof copy
          fi
      - name: Test how PowerShell is run
        if: runner.os == 'Windows'
        run: cargo test --locked --package palisade-platform --test powershell -- --ignored
      - name: Check that the .deb gets the full sandbox, and its commands no namespace
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install --yes ./target/dist/palisade_*.deb
          cd "$(mktemp -d)"
          palisade tool call shell --sandbox full '{"command": "unshare --user true || touch refused"}'
          test -e refused
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/palisade*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: built
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir dist
          find built -type f -exec cp {} dist \;
          cd dist
          sha256sum palisade* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
