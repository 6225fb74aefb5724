#!/usr/bin/env bash
# Gradescope runs this once, as root and with a network, to make the image that grades.
set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
# An nvcc that has to be fetched goes here, where the user that runs submissions can read it.
export XDG_DATA_HOME=$PWD/data OVERLAB_CACHE=$PWD/cache

# With micromamba added to the zip, nvcc and g++ come from conda-forge.
if [[ -f micromamba ]]; then
  install micromamba /usr/local/bin/
elif ! command -v g++ >/dev/null || ! { command -v nvcc || python3 -m pip --version; } &>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends g++ python3-pip
fi
bash overlab/run build

# Grading the starters proves that it works here, and leaves the labs' drivers compiled. They are
# the course's own code, and the machine that makes the image is not the one that grades.
if ! overlab/build/bin/overlab autograde overlab/labs --course overlab --assignment gradescope \
  --no-sandbox >trial.json; then
  head -c 1000 trial.json
  exit 1
fi
