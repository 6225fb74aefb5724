overlab_tests(sandbox USES overlab::sandbox)

foreach(program attempt without)
  add_executable(test_program_${program} programs/${program}.cpp)
  set_target_properties(test_program_${program} PROPERTIES OUTPUT_NAME ${program}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
endforeach()
add_dependencies(test_sandbox test_program_attempt)
