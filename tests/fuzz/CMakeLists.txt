add_library(overlab_fuzz_targets STATIC targets/device_code.cpp targets/seeds.cpp targets/targets.cpp)
target_link_libraries(overlab_fuzz_targets PUBLIC
  overlab::import overlab::intake overlab::report overlab::samples overlab::sheet
  overlab::test_ptx_cases overlab::test_support)

overlab_tests(fuzz USES overlab_fuzz_targets)

# Any compiler can compile this, so every build does, and the linter sees it.
add_library(overlab_fuzz_entry OBJECT libfuzzer/entry.cpp)
target_link_libraries(overlab_fuzz_entry PUBLIC overlab_fuzz_targets)

# docs/formats.md has the commands.
option(OVERLAB_LIBFUZZER "Build the fuzzer; needs clang" OFF)
if(OVERLAB_LIBFUZZER)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE overlab_fuzz_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
endif()
