add_executable(bench_scale scale.cpp)
target_link_libraries(bench_scale PRIVATE overlab::samples)
set_target_properties(bench_scale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_dependencies(bench_scale overlab)

set(ptx ${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx)
add_custom_command(
  OUTPUT ${ptx}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ptx -arch=compute_75
          ${CMAKE_CURRENT_SOURCE_DIR}/kernels/kernels.cu -o ${ptx}
  DEPENDS kernels/kernels.cu
  VERBATIM)
add_executable(bench_kernels kernels/main.cpp ${ptx})
target_compile_definitions(bench_kernels PRIVATE OVERLAB_BENCH_PTX="${ptx}")
target_link_libraries(bench_kernels PRIVATE overlab::test_ptx_device)
set_target_properties(bench_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
