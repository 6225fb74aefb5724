overlab_tests(trace USES overlab::trace)
