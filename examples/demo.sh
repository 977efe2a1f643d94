#!/usr/bin/env bash
# The tour that ./dev demo gives: one section for each part of gpuwhy.
set -euo pipefail

if [ $# -ne 1 ] || [ ! -x "$1/failures" ]; then
    echo "Usage: $0 BIN_DIR, the folder with gpuwhy and the built examples; or run ./dev demo" >&2
    exit 2
fi
PATH=$(cd "$1" && pwd):$PATH

# section TITLE COMMAND...
section() {
    printf '\n######## %s\n\n$ %s\n' "$1" "${*:2}"
    "${@:2}"
}

# It exits 1 when it finds an error.
section "Why a job of four ranks died, and which rank did it" \
    gpuwhy scan "$(dirname "$0")/job.log" || [ $? -eq 1 ]

section "A program that knows nothing of gpuwhy (examples/blur.c)" blur
section "The same program, watched" gpuwhy run -- blur 2>&1

section "A kernel that overruns its buffer while every call succeeds (examples/overrun.c)" \
    gpuwhy run --check-memory -- overrun 2>&1

section "Real failures, each checked in one line (examples/failures.c)" failures

# It exits 1 when the program will fail.
built="by nvcc for a T4 alone (examples/for_old_gpus.cu)" program=$1/for_old_gpus
if [ ! -e "$program" ]; then
    built="without nvcc, as a stand-in that has only the headers of code for a T4"
    program+=_stand_in
fi
section "Will it run on an H100? It was built $built" \
    gpuwhy inspect --gpu sm_90 --driver 580 "$program" || [ $? -eq 1 ]

section "The devices, and why any are missing" gpuwhy devices

# It exits 1 if this machine has a problem.
section "This machine, examined" gpuwhy doctor || [ $? -eq 1 ]

section "One kernel on every device, a refused launch and a bad index (examples/every_device.c)" \
    every_device

section "A number from a log, looked up" gpuwhy explain cuda 700
