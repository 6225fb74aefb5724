overlab_module(test_ptx_cases USES overlab::test_ptx_device)
target_compile_options(overlab_test_ptx_cases PRIVATE -O0)
target_compile_definitions(overlab_test_ptx_cases PRIVATE
  OVERLAB_BUILT_PTX="${CMAKE_CURRENT_BINARY_DIR}")

# Makes the file `output` from one of ../kernels, with these flags for nvcc.
function(overlab_device_code source output)
  set(kernels ${PROJECT_SOURCE_DIR}/tests/sim/ptx/kernels)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 ${ARGN} ${kernels}/${source}.cu -o ${output}
    DEPENDS ${kernels}/${source}.cu ${kernels}/common.cuh
    VERBATIM)
  target_sources(overlab_test_ptx_cases PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${output})
endfunction()

foreach(source behaviour language together)
  overlab_device_code(${source} ${source}.optimised.ptx -ptx -arch=compute_75 -lineinfo)
  overlab_device_code(${source} ${source}.debug.ptx -ptx -arch=compute_75 -G)
endforeach()
overlab_device_code(libraries libraries.optimised.ptx -ptx -arch=compute_75)
overlab_device_code(libraries libraries.sm_80.ptx -ptx -arch=compute_80)

set(ptx_75 -gencode=arch=compute_75,code=compute_75)
overlab_device_code(tiny compressed.fatbin -fatbin -arch=sm_75 -Xfatbin=-compress-all)
overlab_device_code(tiny plain.fatbin -fatbin -gencode=arch=compute_80,code=compute_80 ${ptx_75}
                    -Xfatbin=-compress=false)
overlab_device_code(tiny machine_code.fatbin -fatbin -gencode=arch=compute_75,code=sm_75)
# Before CUDA 12.8 there was only LZ4.
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  set(lz4 --compress-mode=speed)
endif()
overlab_device_code(tiny quick.fatbin -fatbin ${ptx_75} ${lz4} -Xfatbin=-compress-all)
