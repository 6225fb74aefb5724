# The other ways to install compile everything again, so .ci/run has those.
add_test(NAME install.cpack COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run cpack ${PROJECT_BINARY_DIR})
