overlab_tests(course USES overlab::score)
add_dependencies(test_course overlab_course_files)
