#!/usr/bin/env bash
# usage: bench/flakes.sh [CHECKS [both|quiet|loaded [SAVED...]]]
# Repeats `overlab verify` until it has made CHECKS (1000) checks: with `both`, half of them while
# other processes load the GPU and the CPUs. Fails if a verdict turns or its findings change, or if
# one is unjudged without load. SAVED files hold the output of an earlier `overlab verify` on a
# quiet GPU, with or without --json, and count as quiet checks.
#   LABS     the labs to repeat (all)          LIMIT    seconds after which a half stops (none)
#   JOBS     checks at once (one a core)       KEEP     a folder for every row and deviating traces
#   LOADS    processes that load the GPU (2)   BACKEND  gpu, or sim to load only the CPUs
set -euo pipefail

checks=${1:-1000} halves=${2:-both} backend=${BACKEND:-gpu}
if [[ ! $checks =~ ^[0-9]+$ || ! $halves =~ ^(both|quiet|loaded)$ ]]; then
  echo "usage: bench/flakes.sh [CHECKS [both|quiet|loaded [SAVED...]]]" >&2
  exit 2
fi
[[ $halves != both ]] || checks=$(((checks + 1) / 2))
root=${OVERLAB_SOURCE:-$(dirname -- "${BASH_SOURCE[0]}")/..}
overlab=${OVERLAB:-$root/build/bin/overlab}
read -ra labs <<<"${LABS:-}"
work=$(mktemp -d)
rows=$work/rows.tsv verifier='' loads=() cut_off=0
export LC_ALL=C
: >"$rows"

# add_rows HALF FILE [TRACES]: judges what verify printed, and keeps the traces that deviate.
add_rows() {
  local outcome lab name kept
  awk -v half="$1" -f "$root/bench/verdicts.awk" "$rows" "$2" >"$work/new"
  cat "$work/new" >>"$rows"
  while IFS=$'\t' read -r _ outcome lab name _; do
    [[ -n ${KEEP:-} && -n ${3:-} && $outcome != same ]] || continue
    mkdir -p "$KEEP"
    kept=$(mktemp -d "$KEEP/$1-$outcome-$lab-XXX")
    cp "$3"/*-"$lab/$name".{trace.json.gz,verdict} "$kept"
  done <"$work/new"
}

count_rows() { grep -c "^$1" "$rows" || true; }

# Ends the round in flight, and counts what it has judged.
end_round() {
  [[ -n $verifier ]] || return 0
  kill "$verifier" 2>/dev/null || true
  wait "$verifier" 2>/dev/null || true
  verifier=''
  add_rows "$half" "$work/round" "$work/traces"
  rm -rf "$work/traces"
}

# Repeats verify until the half has its checks, or its time is up.
run_half() {
  half=$1
  local deadline=$((SECONDS + ${LIMIT:-1000000})) before
  while before=$(count_rows "$half") && ((before < checks && SECONDS < deadline)); do
    : >"$work/round"
    "$overlab" verify "${labs[@]}" --backend "$backend" ${JOBS:+--jobs "$JOBS"} \
      --save "$work/traces" >"$work/round" &
    verifier=$!
    while kill -0 "$verifier" 2>/dev/null && ((SECONDS < deadline)); do
      (($(grep -cE '^  (ok|FAIL) ' "$work/round") + before < checks)) || break
      sleep 0.5
    done
    end_round
    if (($(count_rows "$half") == before && SECONDS < deadline)); then
      echo "error: overlab verify checked nothing" >&2
      exit 3
    fi
  done
  (($(count_rows "$half") >= checks)) || cut_off=1
}

# Each load also ends by itself once this script has gone, however it went.
start_load() {
  local i
  if [[ $backend == gpu ]]; then
    nvcc "$root/bench/programs/load.cu" -o "$work/load"
    for ((i = 0; i < ${LOADS:-2}; i++)); do
      setpriv --pdeathsig KILL "$work/load" >"$work/load-$i" &
      loads+=($!)
      until [[ -s $work/load-$i ]]; do
        require_load
        sleep 0.1
      done
    done
  fi
  for ((i = $(nproc); i > 0; i--)); do
    setpriv --pdeathsig KILL sh -c 'while :; do :; done' &
    loads+=($!)
  done
}

require_load() {
  local pid
  for pid in "${loads[@]}"; do
    kill -0 "$pid" 2>/dev/null && continue
    echo "error: a load ended early, so checks counted as loaded may not have been" >&2
    exit 3
  done
}

finish() {
  local status=$?
  trap '' INT TERM
  set +e
  end_round
  ((${#loads[@]} == 0)) || kill "${loads[@]}" 2>/dev/null
  awk -F '\t' '
    { total[$1]++; count[$1, $2]++ }
    $2 != "same" { deviations[$0]++; bad += $2 != "unjudged" || $1 == "quiet" }
    END {
      format = "%-7s %7s %13s %13s %17s %9s"
      printf format "\n", "", "checks", "pass to fail", "fail to pass", "changed findings", "unjudged"
      split("quiet loaded", halves, " ")
      for (i = 1; i <= 2; i++) if (total[h = halves[i]])
        printf format " (%.1f%%)\n", h, total[h], count[h, "pass-to-fail"] + 0, count[h, "fail-to-pass"] + 0,
          count[h, "changed"] + 0, count[h, "unjudged"] + 0, 100 * count[h, "unjudged"] / total[h]
      for (row in deviations) print deviations[row] " x\t" row | "sort -k 2"
      exit bad > 0
    }' "$rows" || status=1
  ((!cut_off)) || echo "cut off after $SECONDS s: these counts are partial"
  [[ -z ${KEEP:-} ]] || { mkdir -p "$KEEP" && cat "$rows" >>"$KEEP/rows.tsv"; }
  rm -rf "$work"
  exit "$status"
}
trap finish EXIT
trap 'cut_off=1; exit 3' INT TERM

for saved in "${@:3}"; do add_rows quiet "$saved"; done
[[ $halves == loaded ]] || run_half quiet
if [[ $halves != quiet ]]; then
  start_load
  run_half loaded
  require_load
fi
