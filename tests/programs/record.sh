#!/bin/bash
# record.sh OVERLAB FOLDER [SOURCE...]: builds the programs here, or those named, traces them on
# this machine's GPU, and leaves the traces in FOLDER. The tests read those in
# tests/programs/traces, and on a GPU make their own.
set -eu
overlab=$(realpath "$1")
mkdir -p "$2"
traces=$(realpath "$2")
built=$(mktemp -d)
trap 'rm -rf "$built"' EXIT
cd "$(dirname "$0")"

toolkit=$(dirname "$(realpath "$(command -v nvcc)")")/..
export PATH=$built:$PATH LD_LIBRARY_PATH=$toolkit/lib64:$toolkit/lib:${LD_LIBRARY_PATH:-}
export CUDA_MODULE_LOADING=LAZY

sources=("${@:3}")
if ((${#sources[@]} == 0)); then
  sources=(mistakes/*.cu exact/*.cu ./*.cu)
  release=$(nvcc --version | sed -n 's/.*release \([0-9]*\).*/\1/p')
  ((release < 13)) || sources+=(cuda13/*.cu)
fi

for source in "${sources[@]}"; do
  echo -g -arch=native "$source" -o "$built/$(basename "$source" .cu)" \
    "$(sed -n 's|^// nvcc: ||p' "$source")"
done | sed 's/ *$//' | xargs -L 1 -P "$(nproc)" nvcc

# record NAME PROGRAM [ARGUMENT]: the device's UUID says whose machine it was, so it is left out.
record() {
  "$overlab" trace "${options[@]}" -o "$built/trace.json" -- "${@:2}" >"$built/report" || [ $? = 1 ] || {
    cat "$built/report"
    exit 1
  }
  sed -E 's/GPU-[0-9a-f-]{36}//g' "$built/trace.json" | gzip -9n >"$traces/$1.json.gz"
}

for source in "${sources[@]}"; do
  name=$(basename "$source" .cu)
  options=()
  [[ $source != exact/* ]] || options=(--exact)
  case $source in
    mistakes/* | cuda13/*)
      record "$name" "$name"
      record "$name-fixed" "$name" fixed
      ;;
    *hardware.cu)
      for scene in instructions mapped waiting threads reset library; do
        record "hardware-$scene" hardware "$scene"
      done
      ;;
    *features.cu)
      for feature in offsets arguments graphs children crash killed reset; do
        record "$feature" features "$feature"
      done
      ;;
    *) record "$name" "$name" ;;
  esac
done
