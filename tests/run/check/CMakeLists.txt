overlab_tests(check USES overlab::check overlab::verify)
add_dependencies(test_check overlab)
