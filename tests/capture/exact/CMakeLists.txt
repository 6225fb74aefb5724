overlab_tests(exact USES overlab::exact overlab::format overlab::judge overlab::sandbox)

# The same few kernels, as machine code for each generation of GPU. Tensor maps came with the ninth.
set(folder ${PROJECT_BINARY_DIR}/test/cubins)
set(cubins)
foreach(gpu IN LISTS OVERLAB_GENERATIONS)
  set(kinds textures)
  if(gpu GREATER_EQUAL 90)
    list(APPEND kinds bulk)
  endif()
  foreach(kind IN LISTS kinds)
    list(APPEND cubins ${folder}/${kind}-${gpu}.cubin)
    add_custom_command(
      OUTPUT ${folder}/${kind}-${gpu}.cubin
      COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -cubin -arch=sm_${gpu} -Wno-deprecated-gpu-targets
              ${CMAKE_CURRENT_SOURCE_DIR}/${kind}.ptx -o ${folder}/${kind}-${gpu}.cubin
      DEPENDS ${kind}.ptx
      VERBATIM)
  endforeach()
endforeach()
add_custom_target(overlab_test_cubins DEPENDS ${cubins})
add_dependencies(test_exact overlab overlab_test_cubins)
