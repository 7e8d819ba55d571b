#!/usr/bin/env bash
# Tests and times the GPU engine on this machine's card, and writes one report to attach to a bug.
#
#   benches/hardware.sh build FOLDER          builds the three programs into FOLDER, which can be copied anywhere
#   benches/hardware.sh run FOLDER [REPORT]   needs no Rust, network or display, and stops within eight minutes
set -uo pipefail

readonly TIME_LIMIT=470
# The tests that use a graphics adapter, less those that need a display, ffmpeg, a browser or installed fonts.
readonly TESTS=(agreement:: fabric:: failures:: gpu:: pictures:: vectors:: --skip in_a_window)

build() {
  local folder=$1 manifest
  manifest="$(dirname "$0")/../Cargo.toml"
  mkdir -p "$folder"
  cargo build --release --locked --manifest-path "$manifest" --bin glyphloom --test suite --bench peers \
    --message-format json-render-diagnostics | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' | while read -r program; do
    name=$(basename "$program")
    cp "$program" "$folder/${name%%-*}" && strip "$folder/${name%%-*}" || exit 1
  done || return 1
  cp -R "$(dirname "$0")/../tests/data" "$0" "$folder"
}

failures=0

# Runs a command in the time that is left, and puts it and its output in the report.
record() {
  local left=$((TIME_LIMIT - SECONDS)) status=124
  printf '\n```text\n$ %s\n' "$*"
  if [ "$left" -gt 0 ]; then
    "$@" 2>&1 &
    local job=$!
    # macOS has no `timeout`.
    (for _ in $(seq "$left"); do sleep 1; kill -0 "$job" 2>/dev/null || exit; done; kill "$job") >/dev/null 2>&1 &
    wait "$job"
    status=$?
  fi
  printf '```\n'
  if [ "$status" -ne 0 ]; then
    failures=$((failures + 1))
    printf '\n**Failed, or ran out of time (status %s).**\n' "$status"
  fi
}

report() {
  printf '# glyphloom on this machine\n\n%s, %s\n' "$(./glyphloom --version)" "$(uname -srm)"
  printf '\n## Adapters\n'
  record ./glyphloom doctor
  printf '\n## Times\n'
  record ./peers GPU
  printf '\n## The engines side by side\n'
  for preset in $(./glyphloom --help | sed -n '/^Presets:/,$s/^  \([a-z]*\) .*/\1/p'); do
    record ./glyphloom compare "$preset"
  done
  printf '\n## Tests\n'
  record ./suite "${TESTS[@]}"
  printf '\n## Result\n\n%s commands failed, in %s s.\n' "$failures" "$SECONDS"
  [ "$failures" -eq 0 ]
}

case "${1:-}" in
  build) build "${2:?name a folder}" ;;
  run)
    exec 3>"${3:-hardware-report.md}" && cd "${2:?name the folder that build filled}" || exit 1
    unset DISPLAY WAYLAND_DISPLAY
    # The tests look here for the program and their data, and leave the pictures of a failure here.
    export GLYPHLOOM_KIT=$PWD
    report | tee /dev/fd/3
    ;;
  *) sed -n '2,5s/^# \{0,1\}//p' "$0" >&2; exit 2 ;;
esac
