overlab_tests(batch USES overlab::hosted overlab::intake overlab::sandbox overlab::sheet)
add_dependencies(test_batch overlab)
