overlab_module(project USES overlab::compile overlab::lines)

# What is loaded into every process of a build. Those are not sanitized, so neither is it.
add_library(overlab-build-hook MODULE hook/adjust.cpp hook/opens.cpp arguments.cpp)
target_include_directories(overlab-build-hook PRIVATE ${PROJECT_SOURCE_DIR}/harness)
target_compile_options(overlab-build-hook PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(overlab-build-hook PRIVATE -fno-sanitize=all LINKER:-z,defs)
target_link_libraries(overlab-build-hook PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(overlab-build-hook PROPERTIES CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${OVERLAB_LIB_DIR}/build)
add_dependencies(overlab_project overlab-build-hook)
