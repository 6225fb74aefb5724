# Adds every folder below `parent` that has a CMakeLists.txt.
function(overlab_add_folders parent)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${parent}/CMakeLists.txt)
  list(FILTER lists EXCLUDE REGEX "/node_modules/")
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Makes the library overlab::<name> from this folder's sources. USES says what it may include.
function(overlab_module name)
  cmake_parse_arguments(arg "" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(overlab_${name} STATIC ${sources})
  add_library(overlab::${name} ALIAS overlab_${name})
  target_include_directories(overlab_${name} PUBLIC ${PROJECT_SOURCE_DIR}/harness)
  target_link_libraries(overlab_${name} PUBLIC ${arg_USES})
  # These have no hot loop, and optimising them would double their compile time.
  if(CMAKE_CURRENT_SOURCE_DIR MATCHES "harness/(app/.*|run/(compile|project)|judge/(course|score))$")
    target_compile_options(overlab_${name} PRIVATE $<$<CONFIG:Release>:-Og>)
  endif()
endfunction()

# Makes the test program test_<name> from this folder's sources.
function(overlab_tests name)
  cmake_parse_arguments(arg "" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE ${arg_USES} overlab::test_support GTest::gtest_main)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST TEST_PREFIX ${name}.)
endfunction()
