// liboverlab-nocuda.so: what nvcc's start-up code calls, doing nothing. With it the main program
// can load a driver for its expected answers, with no CUDA library.

namespace {
void* handle = nullptr;
}

extern "C" {
void** __cudaRegisterFatBinary() { return &handle; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaRegisterFunction() {}
void __cudaRegisterVar() {}
void __cudaUnregisterFatBinary() {}

// Never called here, but a driver that was linked with -z now does not load without them.
void __cudaGetKernel() {}
void __cudaInitModule() {}
void __cudaLaunchKernel() {}
void __cudaPopCallConfiguration() {}
void __cudaPushCallConfiguration() {}
void cudaLaunchKernel() {}
}
