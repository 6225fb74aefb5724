overlab_module(check USES overlab::cases overlab::judge overlab::compile overlab::course overlab::lines
               overlab::runner_protocol overlab::sandbox overlab::score cuda::headers ${CMAKE_DL_LIBS})
# It makes and compares every round's answer, which -O2 would not vectorise.
set_source_files_properties(expected.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_library(overlab-nocuda MODULE nocuda/nocuda.cpp)
set_target_properties(overlab-nocuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OVERLAB_LIB_DIR})

# What a check needs when it runs. Depend on it from a program or a test.
add_custom_target(overlab_check_parts)
add_dependencies(overlab_check_parts overlab-nocuda overlab-run-gpu overlab-run-sim overlab_drivers)
