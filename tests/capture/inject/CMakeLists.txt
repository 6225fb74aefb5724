overlab_tests(inject USES overlab::program overlab::record overlab::judge)
add_dependencies(test_inject overlab)

add_library(fake_driver MODULE driver/fake_driver.cpp)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/fake-driver)
add_dependencies(test_inject fake_driver)
