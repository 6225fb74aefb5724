overlab_tests(import USES overlab::import overlab::samples)
add_dependencies(test_import overlab)
