#!/usr/bin/env bash
# usage: bench/run.sh [ELEMENTS]
# Times `overlab run` of examples/vector-add.cu on the simulator, from a cold cache, beside nvcc's
# own compile of it, and prints the medians of RUNS (3). It needs GNU time.
# Exits with 1 if a command failed; a missed target is only shown.
set -euo pipefail

elements=${1:-16777216} runs=${RUNS:-3}
if [[ ! $elements =~ ^[1-9][0-9]*$ || ! $runs =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: [RUNS=N] bench/run.sh [ELEMENTS]" >&2
  exit 2
fi
root=${OVERLAB_SOURCE:-$(dirname -- "${BASH_SOURCE[0]}")/..}
source=$root/examples/vector-add.cu
run=("${OVERLAB:-$root/build/bin/overlab}" run "$source" --backend sim -- "$elements")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OVERLAB_CACHE=$work/cache LC_ALL=C

# shellcheck source=/dev/null
source "$(dirname -- "${BASH_SOURCE[0]}")/measure.bash"

for ((i = 0; i < runs; i++)); do
  rm -rf "$OVERLAB_CACHE"
  measure nvcc nvcc "$source" -o "$work/program"
  measure first "${run[@]}"
  measure again "${run[@]}"
  grep -q "$elements sums, 0 of them wrong" "$work/output"
done

# Three arrays of floats on the host, and three on the device.
buffers=$((elements * 4 * 6 / 1048576))
echo "$elements elements, $(nproc) cores; medians of $runs"
printf '%-40s %8s %8s %8s\n' "" overlab other "at most"
row "first run against nvcc, wall seconds" "$(median first 1)" "$(median nvcc 1)" 1 3
row "first run against nvcc, CPU seconds" "$(median first 2)" "$(median nvcc 2)" 1 3
row "run from the cache, wall seconds" "$(median again 1)" 0 1 3
row "run from the cache, CPU seconds" "$(median again 2)" 0 1 3
row "its memory against its buffers, MiB" "$(median again 3)" "$buffers" 2 0
