overlab_tests(inject USES overlab::inject overlab::record overlab::analysis)
add_dependencies(test_inject overlab)
