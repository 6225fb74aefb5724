# What CUDA loads into a program for an exact run. It needs an optional part of the toolkit.
set(folder ${OVERLAB_CUDA_DIR}/exact)
if(NOT TARGET cuda::sanitizer)
  file(REMOVE_RECURSE ${folder})
  return()
endif()

foreach(api runtime driver)
  file(STRINGS ${CUPTI_INCLUDE_DIR}/cupti_${api}_cbid.h rows REGEX "_TRACE_CBID__*cu[A-Za-z0-9_]* *=")
  list(TRANSFORM rows REPLACE ".*_TRACE_CBID_([A-Za-z0-9_]*) *= *([0-9]+).*" "{\\2, \"\\1\"},")
  list(JOIN rows "\n" rows)
  file(CONFIGURE OUTPUT ${api}_callbacks.inc CONTENT "${rows}\n")
endforeach()

list(GET OVERLAB_GENERATIONS 0 oldest)
list(TRANSFORM OVERLAB_GENERATIONS PREPEND sm_ OUTPUT_VARIABLE gpus)
list(JOIN gpus "," machine_code)
set(device ${CMAKE_CURRENT_SOURCE_DIR}/../device)
set(patches_flags --compile-as-tools-patch -I${SANITIZER_INCLUDE_DIR})
foreach(name patches collect)
  add_custom_command(
    OUTPUT ${folder}/${name}.fatbin
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 --expt-relaxed-constexpr --fatbin
            -arch=compute_${oldest} -code=${machine_code} -Wno-deprecated-gpu-targets
            -I${PROJECT_SOURCE_DIR}/harness ${${name}_flags} ${device}/${name}.cu
            -o ${folder}/${name}.fatbin
    DEPENDS ${device}/${name}.cu ${device}/entries.cuh ../table.h
    COMMENT "Building ${name}.fatbin"
    VERBATIM)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(overlab-exact MODULE ${sources} ${folder}/patches.fatbin ${folder}/collect.fatbin)
target_include_directories(overlab-exact PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(overlab-exact PRIVATE overlab::exact overlab::callbacks
                      overlab::traced_process cuda::sanitizer)
target_link_options(overlab-exact PRIVATE LINKER:-z,defs LINKER:-z,nodelete
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/harness/capture/inject/library/exports.map)
set_target_properties(overlab-exact PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
