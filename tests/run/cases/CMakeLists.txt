overlab_tests(cases USES overlab::check overlab::verify)
add_dependencies(test_cases overlab)
