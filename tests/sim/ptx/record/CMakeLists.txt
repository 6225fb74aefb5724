# Only for a machine with a GPU; docs/kernels.md says when to run it.
if(TARGET CUDA::cuda_driver)
  add_executable(record_ptx EXCLUDE_FROM_ALL main.cpp)
  target_link_libraries(record_ptx PRIVATE overlab::test_ptx_cases CUDA::cuda_driver)
  set_target_properties(record_ptx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
endif()
