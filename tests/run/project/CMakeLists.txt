overlab_tests(project USES overlab::project)
