overlab_tests(batch USES overlab::hosted overlab::intake overlab::sheet)
