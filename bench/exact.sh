#!/usr/bin/env bash
# usage: bench/exact.sh
# Times measuring kernels' bytes on a GPU: `overlab run` of examples/vector-add.cu from a cold cache
# beside nvcc and the bare program, and `trace --exact` of ten times as many launches. Prints the
# medians of RUNS (3). It needs GNU time. Exits with 1 if a command failed; a missed target is only
# shown.
set -euo pipefail

elements=16777216 launches=10000 runs=${RUNS:-3}
here=$(dirname -- "${BASH_SOURCE[0]}")
root=${OVERLAB_SOURCE:-$here/..}
overlab=${OVERLAB:-$root/build/bin/overlab}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OVERLAB_CACHE=$work/cache LC_ALL=C
# shellcheck source=/dev/null
source "$here/measure.bash"

measured() { grep -q '"kernel_bytes": *"measured"' "$work/output"; }

nvcc -g "$here/programs/small-launches.cu" -o "$work/launches"
for ((i = 0; i < runs; i++)); do
  rm -rf "$OVERLAB_CACHE"
  measure nvcc nvcc "$root/examples/vector-add.cu" -o "$work/program"
  measure bare "$work/program" "$elements"
  measure run "$overlab" run "$root/examples/vector-add.cu" --backend gpu --json -- "$elements"
  measured
  measure few "$overlab" trace --exact --json -- "$work/launches" "$launches"
  measure many "$overlab" trace --exact --json -- "$work/launches" $((10 * launches))
  measured
done

alone=$(awk "BEGIN { print $(median nvcc 1) + $(median bare 1) }")
echo "$elements elements, $launches launches, $(nproc) cores; medians of $runs, in wall seconds"
printf '%-40s %8s %8s %8s\n' "" overlab other "at most"
row "run against nvcc and the bare program" "$(median run 1)" "$alone" 2 0
row "ten times the launches" "$(median many 1)" "$(median few 1)" 12 0
