overlab_tests(model USES overlab::model)
