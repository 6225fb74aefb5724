# The generator and the oracle link to nothing of overlab's, so they cannot share its mistakes.
add_library(overlab_test_oracle STATIC generator.cpp oracle.cpp)
target_include_directories(overlab_test_oracle PUBLIC ${PROJECT_SOURCE_DIR}/tests)

add_library(overlab_test_random_programs OBJECT player.cpp random_programs_test.cpp)
target_link_libraries(overlab_test_random_programs PUBLIC
  overlab_test_oracle overlab::judge overlab::test_kernels GTest::gtest_main)

# The same tests, on the simulator and on a GPU.
foreach(name_and_device "oracle;simulated" "oracle_gpu;real")
  list(GET name_and_device 0 name)
  list(GET name_and_device 1 device)
  add_executable(test_${name})
  target_link_libraries(test_${name} PRIVATE
    overlab_test_random_programs overlab::test_${device}_device)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST TEST_PREFIX ${name}.)
endforeach()
