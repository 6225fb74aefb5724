overlab_tests(record USES overlab::record)
