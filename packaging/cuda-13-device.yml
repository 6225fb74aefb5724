# The first CUDA 13 compiles the device code, so that every driver and Sanitizer API of CUDA 13 can
# load it.
channels: [conda-forge, nodefaults]
dependencies:
  - cuda-version=13.0
  - cuda-nvcc-impl
  - cuda-cudart-dev
