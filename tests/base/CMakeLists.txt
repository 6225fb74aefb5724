overlab_tests(base USES overlab::base)
