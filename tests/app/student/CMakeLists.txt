overlab_tests(workspace USES overlab::workspace)
add_dependencies(test_workspace overlab_course_files)
