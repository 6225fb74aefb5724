overlab_tests(compile USES overlab::compile)
