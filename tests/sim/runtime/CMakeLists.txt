overlab_tests(sim USES overlab::test_simulated_device)

# What CUDA answers is asserted once, and holds for the simulator and for the real runtime.
file(GLOB answers CONFIGURE_DEPENDS answers/*.cpp)
add_library(overlab_test_runtime_answers OBJECT ${answers})
target_compile_options(overlab_test_runtime_answers PRIVATE -O0)
target_link_libraries(overlab_test_runtime_answers PUBLIC overlab::test_kernels GTest::gtest_main)
target_link_libraries(test_sim PRIVATE overlab_test_runtime_answers)

add_executable(test_sim_gpu)
target_link_libraries(test_sim_gpu PRIVATE overlab_test_runtime_answers overlab::test_real_device)
set_target_properties(test_sim_gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
gtest_discover_tests(test_sim_gpu DISCOVERY_MODE PRE_TEST TEST_PREFIX sim_gpu.)
