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

# measure SERIES COMMAND...: adds a row of wall seconds, CPU seconds and the peak of its largest
# process in MiB.
measure() {
  local series=$1
  shift
  if ! env time -f '%e %U %S %M' -o "$work/last" "$@" >"$work/output" 2>&1; then
    echo "error: this failed: $*" >&2
    tail -n 20 "$work/output" >&2
    exit 1
  fi
  awk '{ print $1, $2 + $3, $4 / 1024 }' "$work/last" >>"$work/$series"
}

# median SERIES COLUMN
median() {
  cut -d ' ' -f "$2" "$work/$1" | sort -g |
    awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# row WHAT VALUE REFERENCE FACTOR ALLOWANCE: the target is REFERENCE * FACTOR + ALLOWANCE.
row() {
  awk -v what="$1" -v value="$2" -v other="$3" -v factor="$4" -v allowance="$5" 'BEGIN {
    limit = other * factor + allowance
    printf "%-40s %8.2f %8.2f %8.2f %s\n", what, value, other, limit, value <= limit ? "met" : "missed"
  }'
}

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
