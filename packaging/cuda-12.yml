# The last CUDA 12, so that the simulator has every function that a program for CUDA 12 can call.
channels: [conda-forge, nodefaults]
dependencies:
  - cuda-version=12.9
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-driver-dev
  - cuda-nvtx-dev
  - cuda-cupti-dev
  - cuda-sanitizer-api
