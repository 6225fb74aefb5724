# What the benchmarks of `overlab run` share. Results are kept in $work.
# shellcheck disable=SC2154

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
