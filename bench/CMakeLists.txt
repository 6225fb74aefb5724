add_executable(bench_scale scale.cpp)
target_link_libraries(bench_scale PRIVATE overlab::samples)
set_target_properties(bench_scale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_dependencies(bench_scale overlab)
