file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(overlab_test_support STATIC ${sources})
add_library(overlab::test_support ALIAS overlab_test_support)
target_include_directories(overlab_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(overlab_test_support PUBLIC overlab::base GTest::gtest)
set_source_files_properties(paths.cpp PROPERTIES
                            COMPILE_DEFINITIONS OVERLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
