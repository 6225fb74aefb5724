#!/usr/bin/env bash
# usage: bench/start.sh [PACKAGE]
# Times the way from the package, and from its handout, to a first lab's feedback, with an empty
# cache, and prints the medians of RUNS (3). It needs GNU time, and an nvcc that is installed.
# Exits with 1 if a command failed; a missed target is only shown.
set -euo pipefail

here=$(dirname -- "${BASH_SOURCE[0]}")
(($# > 0)) || set -- "$here"/../build/overlab-*-linux-*.tar.gz
package=$(realpath "$1") runs=${RUNS:-3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OVERLAB_CACHE=$work/student/cache LC_ALL=C

# shellcheck source=/dev/null
source "$here/measure.bash"

mkdir "$work/staff"
tar -xf "$package" -C "$work/staff" --strip-components=1
"$work/staff/bin/overlab" handout "$work/handout" >/dev/null

# first_check SERIES SET-UP: the starter is short of full marks, so its check exits with 1.
first_check() {
  (cd "$work/student" &&
    measure "$1" bash -ec "$2; overlab init work; cd work; overlab check || ((\$? == 1))" - "$package")
  grep -q 'move-the-sync: 40/100' "$work/output"
  rm -rf "$work/student"
}

# shellcheck disable=SC2016
for ((i = 0; i < runs; i++)); do
  mkdir "$work/student"
  first_check from-package 'tar -xf "$1" --strip-components=1; PATH=$PWD/bin:$PATH'
  cp -R "$work/handout" "$work/student"
  first_check from-handout './run build; PATH=$PWD/build/bin:$PATH'
done

echo "a package of $(($(stat -c %s "$package") / 1000000)) MB, $(nproc) cores; medians of $runs"
printf '%-40s %8s %8s %8s\n' "" overlab other "at most"
row "from the package, wall seconds" "$(median from-package 1)" 0 1 30
row "from the package, CPU seconds" "$(median from-package 2)" 0 1 30
row "from a handout, wall seconds" "$(median from-handout 1)" 0 1 30
row "from a handout, CPU seconds" "$(median from-handout 2)" 0 1 30
