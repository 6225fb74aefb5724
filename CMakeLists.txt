cmake_minimum_required(VERSION 3.22)
project(overlab VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Teach, trace and grade CUDA streams and events")

include(CMakeDependentOption)
file(GLOB has_tests tests) # a handout has none
cmake_dependent_option(OVERLAB_BUILD_TESTS "Build the tests" ON has_tests OFF)

include(cmake/settings.cmake)
include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)
include(cmake/course.cmake)
include(cmake/source.cmake)
include(cmake/install.cmake)

overlab_add_folders(harness)

# What goes into OVERLAB_CUDA_DIR. The package builds it for each major version.
add_custom_target(overlab_cuda_parts)
add_dependencies(overlab_cuda_parts overlab_check_parts overlab-cudart overlab-trace)
if(TARGET overlab-exact)
  add_dependencies(overlab_cuda_parts overlab-exact)
endif()

if(OVERLAB_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  overlab_add_folders(tests)
  add_subdirectory(bench)
endif()
