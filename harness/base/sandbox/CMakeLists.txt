overlab_module(sandbox USES overlab::base ${CMAKE_DL_LIBS})

if(NOT OVERLAB_PORTABLE)
  find_program(OVERLAB_BWRAP bwrap)
endif()
target_compile_definitions(overlab_sandbox PRIVATE OVERLAB_BWRAP="${OVERLAB_BWRAP}")

# Links nothing of ours, so that it starts in a millisecond and needs little inside a sandbox.
add_executable(overlab-keeper keeper/filter.cpp keeper/main.cpp keeper/restrictions.cpp keeper/usage.cpp)
target_include_directories(overlab-keeper PRIVATE ${PROJECT_SOURCE_DIR}/harness)
set_target_properties(overlab-keeper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OVERLAB_LIB_DIR})
add_dependencies(overlab_sandbox overlab-keeper)
