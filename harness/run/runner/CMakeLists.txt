# What a runner and its parent share.
add_library(overlab_runner_protocol INTERFACE)
add_library(overlab::runner_protocol ALIAS overlab_runner_protocol)
target_link_libraries(overlab_runner_protocol INTERFACE overlab::lab_api overlab::model)

overlab_module(runner USES overlab::format overlab::runner_protocol overlab::record cuda::headers ${CMAKE_DL_LIBS})
# It fills every round's inputs, which -O2 would not vectorise.
set_source_files_properties(buffers.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_executable(overlab-run-gpu gpu/main.cpp gpu/inventory.cpp)
target_link_libraries(overlab-run-gpu PRIVATE overlab::runner overlab::cupti CUDA::cudart)

add_executable(overlab-run-sim sim/main.cpp)
target_link_libraries(overlab-run-sim PRIVATE overlab::runner overlab::sim)

foreach(runner overlab-run-gpu overlab-run-sim)
  target_link_options(${runner} PRIVATE
                      LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
  set_target_properties(${runner} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OVERLAB_CUDA_DIR}
                        LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
endforeach()
