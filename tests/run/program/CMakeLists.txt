overlab_tests(runs USES overlab::program)
add_dependencies(test_runs overlab)
