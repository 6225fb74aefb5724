file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(overlab_test_support STATIC ${sources})
add_library(overlab::test_support ALIAS overlab_test_support)
target_include_directories(overlab_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(overlab_test_support PUBLIC overlab::base GTest::gtest)
target_compile_definitions(overlab_test_support PRIVATE OVERLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           OVERLAB_CUDA_PARTS="cuda-${CUDAToolkit_VERSION_MAJOR}")
