add_executable(overlab-replay main.cpp memory.cpp)
target_link_libraries(overlab-replay PRIVATE overlab::ledger overlab::ptx)
set_target_properties(overlab-replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OVERLAB_LIB_DIR})
