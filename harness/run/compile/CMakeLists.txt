overlab_module(compile USES overlab::sandbox overlab::trace)
set_source_files_properties(toolkit.cpp PROPERTIES
                            COMPILE_DEFINITIONS OVERLAB_BUILD_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
