overlab_tests(submitted USES overlab::submitted)
