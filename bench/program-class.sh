#!/usr/bin/env bash
# usage: bench/program-class.sh [N [gpu|sim]]
# Grades N distinct whole programs (200) for the lab vector-add, from a cold cache. The floor is the
# larger of their bare compiles over the cores and, where there is a GPU, their bare runs: each case
# once, one at a time. Each kind of program is timed once for that, on an idle machine.
# Exits with 1 if programs of one kind get different grades, a right one fails or a wrong one passes;
# a missed target is only shown. Set KEEP to a folder to keep the results, and SANDBOX=0 to grade
# without one, as is done where bubblewrap cannot start.
set -euo pipefail

count=${1:-200} backend=${2:-gpu}
if [[ ! $count =~ ^[1-9][0-9]*$ || ! $backend =~ ^(gpu|sim)$ ]]; then
  echo "usage: bench/program-class.sh [N [gpu|sim]]" >&2
  exit 2
fi
root=${OVERLAB_SOURCE:-$(dirname -- "${BASH_SOURCE[0]}")/..}
overlab=${OVERLAB:-$root/build/bin/overlab}
reference=$root/reference/20-vector-add
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=${KEEP:-$work}/graded-$backend
export OVERLAB_CACHE=$work/cache LC_ALL=C
TIMEFORMAT='%R %U %S'

since() { awk "BEGIN { print $EPOCHREALTIME - $1 }"; }

# Two in three are right, as in a class that has had `overlab check`.
right=("$reference/solution.cu" "$reference"/right/*.cu)
wrong=("$reference"/wrong/*.cu)
declare -A copies
for ((i = 0; i < count; i++)); do
  if ((i % 3 == 2)); then
    verdict=wrong source=${wrong[i / 3 % ${#wrong[@]}]}
  else
    verdict=right source=${right[(i - i / 3) % ${#right[@]}]}
  fi
  copies[$source]=$((${copies[$source]:-0} + 1))
  folder=$work/class/$(printf 'student%04d-%s-%s' "$i" "$verdict" "$(basename "$source" .cu)")
  mkdir -p "$folder"
  { cat "$source" && echo "int student_number = $i;"; } >"$folder/add.cu"
  # One in five also has a serial program, and a Makefile for both.
  ((i % 5 == 4)) || continue
  sed '/overlab:/d' "$root/labs/20-vector-add/solution.cu" >"$folder/serial.cu"
  printf 'all: serial add\n%%: %%.cu\n\tnvcc $< -o $@\n' >"$folder/Makefile"
done

bare=(nvcc -o "$work/bare")
has_gpu=0
if nvidia-smi -L &>/dev/null; then has_gpu=1 bare+=(-arch=native); fi
mapfile -t cases < <(sed -n 's/.*arguments: \([0-9 ]*\).*/\1/p' "$root/rubric/20-vector-add.yaml")
"${bare[@]}" "${right[0]}" # the first reads the toolkit from disk
((has_gpu == 0)) || "$work/bare" 1000 100 >/dev/null
for source in "${!copies[@]}"; do
  compiling=$({ time "${bare[@]}" "$source" &>/dev/null; } 2>&1)
  start=$EPOCHREALTIME
  for arguments in "${cases[@]}"; do
    # shellcheck disable=SC2086 # a case is several words
    ((has_gpu == 0)) || { "$work/bare" $arguments || true; } &>/dev/null
  done
  echo "${copies[$source]} $(since "$start") $compiling" >>"$work/bare-times"
done

grade=("$overlab" grade "$work/class" --lab vector-add --backend "$backend" --out "$out")
sandbox=sandboxed
if [[ ${SANDBOX:-1} == 0 ]] || ! bwrap --unshare-all --ro-bind / / true 2>/dev/null; then
  grade+=(--no-sandbox) sandbox="no sandbox"
fi
status=0
{ time "${grade[@]}" >"$work/summary" 2>&1 || status=$?; } 2>"$work/time"
((status == 0)) || cat "$work/summary"
read -r wall user system <"$work/time"

awk -v n="$count" -v cores="$(nproc)" -v wall="$wall" -v user="$user" -v kernel="$system" \
  -v how="$backend, $sandbox" -v has_gpu="$has_gpu" '
  { running += $1 * $2; compiling += $1 * $3; compiler_cpu += $1 * ($4 + $5) }
  END {
    if (!has_gpu) running = 0
    floor = compiling / cores > running ? compiling / cores : running
    printf "%d programs, %s, %d cores: %.1f s\n", n, how, cores, wall
    printf "CPU time for each: %.2f s, %.2f times that of its bare compile\n", (user + kernel) / n,
      (user + kernel) / compiler_cpu
    printf "bare compiles: %.2f s each, %.1f s over the cores\n", compiling / n, compiling / cores
    if (has_gpu) printf "bare runs: %.2f s each, %.1f s in all\n", running / n, running
    else print "bare runs: none, as there is no GPU"
    printf "wall time over the floor: %.2f, and at most 1.5 is wanted: %s\n", wall / floor,
      wall <= 1.5 * floor ? "met" : "missed"
  }' "$work/bare-times"

echo "by kind:"
tail -n +2 "$out/grades.csv" | cut -d, -f1,4,5 | sed 's/^[^-]*-//' | sort | uniq -c | tee "$work/kinds"
if grep -qvE ' (right-.*,passed|wrong-.*,failed),' "$work/kinds" ||
  [[ -n $(awk -F '[ ,]+' '{ print $3 }' "$work/kinds" | uniq -d) ]]; then
  echo "error: a grade is not what its kind must get" >&2
  exit 1
fi
exit "$status"
