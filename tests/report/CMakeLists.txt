overlab_tests(report USES overlab::report overlab::samples overlab::sandbox)
