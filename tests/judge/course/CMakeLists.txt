overlab_tests(course USES overlab::workspace)
add_dependencies(test_course overlab_course_files)
