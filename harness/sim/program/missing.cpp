// Whatever else a program may call ends it as unjudged, by name. These definitions are weak, so the
// simulator's own take their place.
#include "sim/program/process.h"

#define MISSING_AS(function, what) \
  extern "C" [[gnu::weak]] void function() { overlab::sim::end_unjudged(what); }
#define MISSING(function) MISSING_AS(function, #function)

#include "runtime_functions.inc"

// NVIDIA's libraries hold only machine code, and talk to the driver. Each is entered by one of
// these.
MISSING_AS(cuInit, "CUDA's driver API")
MISSING_AS(cublasCreate_v2, "cuBLAS")
MISSING_AS(cublasLtCreate, "cuBLAS")
MISSING_AS(cublasXtCreate, "cuBLAS")
MISSING_AS(cudnnCreate, "cuDNN")
MISSING_AS(cufftCreate, "cuFFT")
MISSING_AS(cufftPlan1d, "cuFFT")
MISSING_AS(cufftPlan2d, "cuFFT")
MISSING_AS(cufftPlan3d, "cuFFT")
MISSING_AS(cufftPlanMany, "cuFFT")
MISSING_AS(curandCreateGenerator, "cuRAND's host API")
MISSING_AS(cusolverDnCreate, "cuSOLVER")
MISSING_AS(cusolverSpCreate, "cuSOLVER")
MISSING_AS(cusparseCreate, "cuSPARSE")
