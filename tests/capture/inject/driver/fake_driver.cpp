// A libcuda.so.1 for CUDA 12.2, whose start gives the CUresult in $FAKE_DRIVER_RESULT.
#include <cstdlib>

extern "C" int cuInit(unsigned /*flags*/) { return std::atoi(std::getenv("FAKE_DRIVER_RESULT")); }

extern "C" int cuDriverGetVersion(int* version) {
  *version = 12020;
  return 0;
}
