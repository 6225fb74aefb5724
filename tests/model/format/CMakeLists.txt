overlab_tests(format USES overlab::format)
