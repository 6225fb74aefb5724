overlab_module(inject USES overlab::format)

# What CUDA loads into a traced program.
file(GLOB library_sources CONFIGURE_DEPENDS library/*.cpp)
add_library(overlab-trace MODULE ${library_sources})
target_link_libraries(overlab-trace PRIVATE overlab::cupti overlab::ledger overlab::traced_process)
target_link_options(overlab-trace PRIVATE LINKER:-z,defs LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map)
set_target_properties(overlab-trace PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OVERLAB_CUDA_DIR})
add_dependencies(overlab_inject overlab-trace)
if(TARGET cuda::sanitizer)
  add_dependencies(overlab_inject overlab-exact)
endif()
