overlab_tests(sandbox USES overlab::sandbox)
