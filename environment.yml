# The CUDA toolkit, a compiler and every library that overlab needs, with no root. `./run` makes
# this environment in .env/ when the machine lacks nvcc, or lacks packages that it cannot install.
name: overlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  # CUDA 12 runs on older drivers and GPUs than 13 does, and teaching machines are often old.
  - cuda-version=12.8
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cupti-dev
  - cuda-driver-dev
  - cuda-nvtx-dev
  - cuda-profiler-api
  - cuda-sanitizer-api
  - libcurand-dev
  - gxx=13
  - cmake>=3.22
  - ninja
  - make
  - pkg-config
  - bubblewrap
  - cli11
  - cmark-gfm
  - elfutils
  - fmt>=9,<12
  - gtest
  - libarchive
  - libsqlite
  - libutf8proc
  - lz4-c
  - nettle>=3,<4
  - rapidjson
  - yaml-cpp
  - zlib
  - zstd
