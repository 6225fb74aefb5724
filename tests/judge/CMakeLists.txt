overlab_tests(judge USES overlab::judge)
