# The other two ways to install compile everything again, so .ci/run has those.
add_test(NAME install.package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run package ${PROJECT_BINARY_DIR})
