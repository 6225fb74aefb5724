overlab_tests(commands USES overlab::course overlab::sandbox)
add_dependencies(test_commands overlab)
