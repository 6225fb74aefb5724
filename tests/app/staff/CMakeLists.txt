overlab_tests(batch USES overlab::batch)
add_dependencies(test_batch overlab test_program_without)
