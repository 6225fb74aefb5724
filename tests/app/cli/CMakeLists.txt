overlab_tests(commands USES overlab::check overlab::course overlab::sandbox)
add_dependencies(test_commands overlab)
