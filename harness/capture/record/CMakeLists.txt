overlab_module(record USES overlab::model cuda::headers ${CMAKE_DL_LIBS})

# The names of CUDA's errors come from its own header.
find_file(CUDA_TYPES_HEADER driver_types.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
file(READ ${CUDA_TYPES_HEADER} header)
string(REGEX MATCHALL "cudaError[A-Za-z0-9]+ *= *[0-9]+" errors "${header}")
list(TRANSFORM errors REPLACE "([A-Za-z0-9]+) *= *([0-9]+)" "{\"\\1\", \\2}")
list(JOIN errors ",\n" rows)
file(CONFIGURE OUTPUT error_names.inc CONTENT "${rows}\n")
target_include_directories(overlab_record PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
