# What stands in for CUDA's shared runtime in a whole program. It has every function of the real one.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_cudart_LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _*cuda[A-Za-z0-9_]*" functions "${symbols}")
list(TRANSFORM functions REPLACE " T " "")
foreach(function IN LISTS functions)
  if(function MATCHES "^(.*)_pt(sz|ds)$")
    string(APPEND per_thread "PER_THREAD(${CMAKE_MATCH_1}, ${function})\n")
  else()
    string(APPEND ordinary "MISSING(${function})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT per_thread_functions.inc CONTENT "${per_thread}")
file(CONFIGURE OUTPUT runtime_functions.inc CONTENT "${ordinary}")
configure_file(exports.map.in exports.map)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(overlab-cudart SHARED ${sources})
# It declares CUDA's functions without their types.
set_source_files_properties(missing.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(overlab-cudart PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(overlab-cudart PRIVATE overlab::sim overlab::traced_process)
target_link_options(overlab-cudart PRIVATE LINKER:--as-needed LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set_target_properties(overlab-cudart PROPERTIES
  OUTPUT_NAME cudart SUFFIX .so.${CUDAToolkit_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${OVERLAB_CUDA_DIR}/sim
  LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
add_dependencies(overlab-cudart overlab-guard)
