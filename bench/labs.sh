#!/usr/bin/env bash
# usage: bench/labs.sh SAVED
# Prints each lab's starter beside its reference, in the figure that the lab is about, from the
# traces that `overlab verify --backend gpu --save SAVED` wrote.
set -euo pipefail
saved=${1:?usage: bench/labs.sh SAVED}
root=${OVERLAB_SOURCE:-$(dirname -- "${BASH_SOURCE[0]}")/..}
overlab=${OVERLAB:-$root/build/bin/overlab}

figure_of() {
  case $1 in
    *-missing-edge | *-stage-streams | *-buffer-reuse | *-check-errors | *-multi-gpu) echo score ;;
    *-halo | *-partial-sums | *-larger-than-memory) echo score ;;
    *-event-timing) echo divergent ;;
    *-host-overlap | *-host-callback) echo run_ms ;;
    *-priorities) echo first_output_ms ;;
    *-graph-capture) echo submit_ms ;;
    *) echo span_ms ;;
  esac
}

# value TRACE FIELD
value() {
  { "$overlab" analyze "$1" --json || true; } | awk -v key="\"$2\":" '$1 == key && !seen++ { printf "%.3g", $2 }'
}

echo "| Lab | Figure | Starter | Reference |"
echo "|---|---|---|---|"
for lab in "$saved"/*/; do
  figure=$(figure_of "$(basename "$lab")")
  echo "| $(basename "$lab") | \`$figure\` | $(value "$lab/starter.trace.json.gz" "$figure")" \
    "| $(value "$lab/solution.trace.json.gz" "$figure") |"
done
