overlab_tests(record USES overlab::format overlab::record)
