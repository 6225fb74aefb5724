find_package(CUDAToolkit 12.0 REQUIRED)
if(OVERLAB_DEVICE_NVCC) # the package's device code is compiled by an older one than its headers'
  set(CUDAToolkit_NVCC_EXECUTABLE ${OVERLAB_DEVICE_NVCC})
endif()

# All that is built against CUDA's headers and serves only that major version.
set(OVERLAB_CUDA_DIR ${OVERLAB_LIB_DIR}/cuda-${CUDAToolkit_VERSION_MAJOR})
file(GLOB other_toolkits_parts ${OVERLAB_LIB_DIR}/cuda-*)
list(REMOVE_ITEM other_toolkits_parts ${OVERLAB_CUDA_DIR})
if(other_toolkits_parts) # they would grow stale, and still be used
  file(REMOVE_RECURSE ${other_toolkits_parts})
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8 the target had no namespace
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# Makes a target for a library that has no CMake package: by its header, and what to link.
function(overlab_find target header)
  string(MAKE_C_IDENTIFIER ${target} name)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${name}_INCLUDE_DIR})
  foreach(library IN LISTS ARGN)
    find_library(${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(${target} INTERFACE ${${library}_LIBRARY})
  endforeach()
endfunction()

overlab_find(cmark::gfm cmark-gfm-extension_api.h cmark-gfm-extensions cmark-gfm)
overlab_find(compression::lz4 lz4.h lz4)
overlab_find(compression::zstd zstd.h zstd)
overlab_find(elfutils::dw elfutils/libdw.h dw elf)
overlab_find(nettle::nettle nettle/sha2.h nettle)
overlab_find(rapidjson::headers rapidjson/reader.h)
overlab_find(utf8proc::utf8proc utf8proc.h utf8proc)

# CUDA's and CUPTI's headers without their libraries, for code that must start with no driver.
set(cuda_roots ${CUDAToolkit_BIN_DIR}/.. ${CUDAToolkit_LIBRARY_DIR}/..)
find_path(CUPTI_INCLUDE_DIR cupti.h REQUIRED HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cuda_roots}
          PATH_SUFFIXES include extras/CUPTI/include)
find_library(CUPTI_LIBRARY cupti REQUIRED HINTS ${CUDAToolkit_LIBRARY_DIR} ${cuda_roots}
             PATH_SUFFIXES lib lib64 extras/CUPTI/lib64)
add_library(cuda::headers INTERFACE IMPORTED)
target_include_directories(cuda::headers INTERFACE ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
add_library(cuda::cupti INTERFACE IMPORTED)
target_link_libraries(cuda::cupti INTERFACE cuda::headers ${CUPTI_LIBRARY})

# The Sanitizer API measures kernels' bytes on a GPU. Some toolkits lack it, and then it can come
# from the folder that $SANITIZER_HOME names.
set(sanitizer_roots ${cuda_roots} $ENV{SANITIZER_HOME})
find_path(SANITIZER_INCLUDE_DIR sanitizer_patching.h HINTS ${sanitizer_roots}
          PATH_SUFFIXES compute-sanitizer/include include)
find_library(SANITIZER_LIBRARY sanitizer-public HINTS ${SANITIZER_INCLUDE_DIR}/.. ${sanitizer_roots}
             PATH_SUFFIXES compute-sanitizer)
if(SANITIZER_INCLUDE_DIR AND SANITIZER_LIBRARY)
  add_library(cuda::sanitizer INTERFACE IMPORTED)
  target_include_directories(cuda::sanitizer INTERFACE ${SANITIZER_INCLUDE_DIR})
  target_link_libraries(cuda::sanitizer INTERFACE cuda::headers ${SANITIZER_LIBRARY})
endif()

# The first GPU of each generation that nvcc knows, from Volta on. Its code runs on the others too.
execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE listed
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" OVERLAB_GENERATIONS "${listed}")
list(SORT OVERLAB_GENERATIONS COMPARE NATURAL)
list(FILTER OVERLAB_GENERATIONS INCLUDE REGEX "^75$|^([7-9]|..)0$")
