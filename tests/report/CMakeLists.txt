overlab_tests(report USES overlab::grading overlab::report overlab::samples overlab::sandbox)
