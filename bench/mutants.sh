#!/usr/bin/env bash
# usage: bench/mutants.sh [NUMBER...]
# Mutates the reference of each lab (all) as mutants/mutate.awk says, and checks every mutant on
# the simulator. Fails if one keeps full marks and is not in mutants/harmless.tsv, if one that is
# listed there loses marks, or if one does not compile or is unjudged. Set KEEP to a folder to keep
# the mutants, their results and rows.tsv; JOBS is the number of checks at once (one a core).
#
# "By output alone" counts the mutants that crash, hang, or give a wrong answer in a round that
# overlab has not delayed. The simulator runs work as late as its order allows, so it shows races
# that a GPU mostly hides: this is not the figure that comparing output on a GPU would reach.
set -euo pipefail

root=${OVERLAB_SOURCE:-$(dirname -- "${BASH_SOURCE[0]}")/..}
overlab=${OVERLAB:-$root/build/bin/overlab}
temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT
work=${KEEP:-$temporary}
export LC_ALL=C overlab work

# judge LAB NUMBER OPERATOR STATEMENT: prints those, the outcome, what the output shows, and the errors.
judge() {
  local lab number operator statement stem errors outcome shown=hidden status=0
  IFS=$'\t' read -r lab number operator statement <<<"$1"
  stem=$work/$lab/$number
  "$overlab" check "$stem.cu" --lab "$lab" --backend sim --json --save-trace "$stem.trace.json" \
    >"$stem.json" || status=$?
  errors=$(tr -d ' \n' <"$stem.json" | grep -oE '"code":"[a-z-]+","severity":"error"' |
    cut -d'"' -f4 | sort -u | paste -sd ' ')
  case $status,$errors in
    0,*) outcome=survived ;;
    1,*compile-error*) outcome=invalid ;;
    1,*) outcome=lost ;;
    *) outcome=unjudged ;;
  esac
  if [[ $errors =~ crash|timeout ]] ||
    grep -soE '"kind":"(plain|timed|delayed|witness|control)"|"wrong":\{' "$stem.trace.json" |
    tr -d '\n' | grep -qE '(plain|timed)""wrong'; then
    shown=shown
  fi
  printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$lab" "$operator" "$statement" "$number" "$outcome" "$shown" "$errors"
}
export -f judge

references=()
for number in "$@"; do references+=("$root/reference/$(printf %02d "${number#0}")"-*/solution.cu); done
(($# > 0)) || references=("$root"/reference/*/solution.cu)
mkdir -p "$work"
for reference in "${references[@]}"; do
  folder=$(basename "$(dirname "$reference")")
  lab=${folder#*-}
  mkdir -p "$work/$lab"
  awk -v dir="$work/$lab" -v turn="${folder%%-*}" -f "$root/bench/mutants/mutate.awk" "$reference" |
    sed "s/^/$lab\t/"
done >"$temporary/mutants"
# shellcheck disable=SC2016 # the inner shell expands it
xargs -a "$temporary/mutants" -d '\n' -n 1 -P "${JOBS:-$(nproc)}" bash -c 'judge "$1"' judge >"$work/rows.tsv"

awk -F '\t' '
  function add(operator) {
    total[operator]++
    count[operator, outcome]++
    by_output[operator] += outcome == "lost" && $6 == "shown"
  }
  function show(name) {
    printf format, name, total[name], count[name, "lost"] + 0, by_output[name], count[name, "harmless"] + 0
  }
  FILENAME == ARGV[1] { harmless[$1, $2, $3] = $4; next }
  {
    outcome = $5
    listed = ($1, $2, $3) in harmless
    if (listed) outcome = outcome == "survived" && $6 == "hidden" ? "harmless" : "listed as harmless, but " outcome
    if (outcome != "lost") {
      printf "%s/%s.cu, %s: %s\n  %s\n", $1, $4, $2, $3, outcome == "harmless" ? "harmless: " harmless[$1, $2, $3] : "ERROR: " outcome
      bad += outcome != "harmless"
    }
    add($2)
    add("all")
  }
  END {
    format = "%-13s %8s %11s %16s %9s\n"
    printf "\n" format, "", "mutants", "lose marks", "by output alone", "harmless"
    operators = split("drop earlier later null-stream spare-stream sync unpin all", names, " ")
    for (i = 1; i <= operators; i++) if (total[names[i]]) show(names[i])
    exit bad > 0
  }' "$root/bench/mutants/harmless.tsv" <(sort -t $'\t' -k 1,1 -k 4,4n "$work/rows.tsv")
