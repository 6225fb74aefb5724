# The headers for CUDA 13. The libraries that run are the user's, of any CUDA 13.
channels: [conda-forge, nodefaults]
dependencies:
  - cuda-version=13.1
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-driver-dev
  - cuda-nvtx-dev
  - cuda-cupti-dev
  - cuda-sanitizer-api
