# An object library, because each command adds itself to the program from its own file.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(overlab_cli OBJECT ${sources})
overlab_choose_optimisation(overlab_cli)
target_link_libraries(overlab_cli PUBLIC
  CLI11::CLI11
  overlab::authoring
  overlab::base
  overlab::check
  overlab::program
  overlab::grading
  overlab::course
  overlab::doctor
  overlab::hosted
  overlab::import
  overlab::intake
  overlab::report
  overlab::verify
  overlab::workspace
)

add_executable(overlab main/main.cpp)
target_link_libraries(overlab PRIVATE overlab_cli)
set_target_properties(overlab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OVERLAB_BIN_DIR})
add_dependencies(overlab overlab-cudart overlab_check_parts overlab_course_files)
