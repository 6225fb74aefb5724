# One object from nvcc serves both devices, as a solution's does.
set(object ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -Xcompiler -fPIC -Wno-deprecated-gpu-targets
          -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${object}
  DEPENDS kernels.cu kernels.h
  VERBATIM)
add_library(overlab_test_kernels STATIC ${object} describe.cpp)
add_library(overlab::test_kernels ALIAS overlab_test_kernels)
target_include_directories(overlab_test_kernels PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(overlab_test_kernels PUBLIC overlab::record cuda::headers)

add_library(overlab_test_simulated_device OBJECT simulated.cpp)
add_library(overlab::test_simulated_device ALIAS overlab_test_simulated_device)
target_link_libraries(overlab_test_simulated_device PUBLIC overlab::test_kernels overlab::sim)

add_library(overlab_test_real_device OBJECT real.cpp)
add_library(overlab::test_real_device ALIAS overlab_test_real_device)
target_link_libraries(overlab_test_real_device PUBLIC overlab::test_kernels overlab::cupti CUDA::cudart)
