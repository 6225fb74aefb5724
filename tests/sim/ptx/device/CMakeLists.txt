overlab_module(test_ptx_device USES overlab::ptx)
target_include_directories(overlab_test_ptx_device PUBLIC ${PROJECT_SOURCE_DIR}/tests)
