overlab_tests(cases USES overlab::check)
add_dependencies(test_cases overlab)
