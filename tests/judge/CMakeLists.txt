overlab_tests(analysis USES overlab::analysis)
