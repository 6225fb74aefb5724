overlab_tests(ptx USES overlab::test_ptx_cases)
target_compile_definitions(test_ptx PRIVATE
  OVERLAB_PTX_RECORDING="${CMAKE_CURRENT_SOURCE_DIR}/recorded.txt")
