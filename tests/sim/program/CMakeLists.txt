# One program with many scenes, built as a user's is. `-rdc` and a stream for each thread are the
# harder case, and the labs' tests have the other.
set(scenes ${PROJECT_BINARY_DIR}/test/scenes)
file(GLOB scene_sources CONFIGURE_DEPENDS scenes/*.cu)
add_custom_command(
  OUTPUT ${scenes}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -g -lineinfo -cudart=shared -rdc=true
          --default-stream=per-thread -Wno-deprecated-gpu-targets -Xcompiler=-fopenmp
          ${scene_sources} -o ${scenes}
  DEPENDS ${scene_sources} scenes/scene.h
  VERBATIM)
add_custom_target(overlab_test_scenes DEPENDS ${scenes})

overlab_tests(sim_program USES overlab::inject overlab::judge overlab::lines overlab::sandbox)
add_dependencies(test_sim_program overlab overlab_test_scenes)
