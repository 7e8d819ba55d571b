name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    # Linux draws with Mesa's software Vulkan, Windows with WARP, and macOS with Metal.
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile default && rustup default stable
      - if: runner.os == 'Windows'
        run: choco install ffmpeg --no-progress
      - if: runner.os == 'macOS'
        run: brew install ffmpeg
      - run: bash .ci/run
      - name: Build the archive
        run: |
          cargo build --release --locked
          name="glyphloom-$RUNNER_OS-$RUNNER_ARCH"
          program=target/release/glyphloom
          [ "$RUNNER_OS" != Windows ] || program="$program.exe"
          mkdir -p "$name/completions"
          cp -R "$program" README.md CHANGELOG.md LICENSE docs assets "$name"
          for shell in bash zsh fish powershell; do
            "$program" completions "$shell" > "$name/completions/glyphloom.$shell"
          done
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: glyphloom-${{ runner.os }}
          path: glyphloom-*.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
