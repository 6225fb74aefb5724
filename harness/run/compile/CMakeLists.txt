overlab_module(compile USES overlab::sandbox overlab::format)
target_compile_definitions(overlab_compile PRIVATE
                           OVERLAB_BUILD_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
