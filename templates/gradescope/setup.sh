#!/usr/bin/env bash
# Gradescope runs this once, as root and with a network, to make the image that grades.
set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
chmod +x built/bin/* built/lib/overlab/* overlab/run

# Grading the starters proves that a program works here, and leaves the labs' drivers compiled.
# They are the course's own code, and the machine that builds the image is not the one that grades.
works() {
  OVERLAB_CACHE=$PWD/cache "$1" autograde overlab/labs --course overlab --assignment gradescope \
    --no-sandbox >trial.json || { head -c 1000 trial.json && false; }
}

if ! works built/bin/overlab; then
  echo "The overlab in this zip needs another system, or there is no CUDA Toolkit; building one"
  # On an image with neither a toolkit nor conda, a micromamba added to the zip fetches the toolkit.
  [[ ! -f micromamba ]] || install micromamba /usr/local/bin/
  if ! overlab/run build; then
    echo "If the image has no CUDA Toolkit, add the micromamba program to the top of the zip" >&2
    exit 1
  fi
  works overlab/build/bin/overlab
fi
