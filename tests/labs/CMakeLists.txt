overlab_tests(labs USES overlab::check overlab::report overlab::verify)
add_dependencies(test_labs overlab_course_files)

# `overlab verify` for every lab, on each back end. One lab a test, so that they run side by side
# and a failure names its lab.
file(GLOB rubrics CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rubric/*.yaml)
foreach(rubric IN LISTS rubrics)
  get_filename_component(folder ${rubric} NAME_WE)
  string(REGEX REPLACE "^[0-9]+-" "" lab ${folder})

  add_test(NAME labs.sim.${lab} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same-as-gpu
           $<TARGET_FILE:overlab> ${folder})
  add_test(NAME labs.gpu.${lab} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-gpu
           $<TARGET_FILE:overlab> verify --backend gpu ${lab})
  set_tests_properties(labs.sim.${lab} labs.gpu.${lab} PROPERTIES
                       ENVIRONMENT "OVERLAB_CACHE=${PROJECT_BINARY_DIR}/test-cache" TIMEOUT 900)
  set_tests_properties(labs.gpu.${lab} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu LABELS gpu)
endforeach()

# A few labs, to keep the run short. With no lab named, the script takes them all.
foreach(device one-copy-engine no-copy-engine slow-bus)
  add_test(NAME labs.device.${device} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/other-device
           $<TARGET_FILE:overlab> ${device} event-not-device-sync hidden-syncs stage-streams
           buffer-reuse 13)
  set_tests_properties(labs.device.${device} PROPERTIES
                       ENVIRONMENT "OVERLAB_CACHE=${PROJECT_BINARY_DIR}/test-cache" TIMEOUT 900)
endforeach()
