overlab_tests(grading USES overlab::grading)
add_dependencies(test_grading overlab test_program_without)
