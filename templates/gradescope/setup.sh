#!/usr/bin/env bash
# Gradescope runs this once, as root and with a network, to make the image that grades.
set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
chmod +x built/bin/* built/lib/overlab/* overlab/run

# Grading the starters proves that a program works here, and leaves the labs' drivers compiled.
works() {
  OVERLAB_CACHE=$PWD/cache "$1" autograde overlab/labs --course overlab --assignment gradescope \
    >trial.json || { head -c 1000 trial.json && false; }
}

if ! works built/bin/overlab; then
  echo "The overlab in this zip needs another system, or there is no CUDA Toolkit; building one"
  if ! command -v micromamba >/dev/null; then
    apt-get update -qq
    apt-get install -qq -y --no-install-recommends bzip2 ca-certificates curl
    curl -fsSL https://micro.mamba.pm/api/micromamba/linux-64/latest |
      tar -xj -C /usr/local bin/micromamba
  fi
  overlab/run build
  works overlab/build/bin/overlab
fi
