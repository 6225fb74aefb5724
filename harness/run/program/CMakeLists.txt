overlab_module(program USES overlab::exact overlab::inject overlab::judge overlab::lines
               overlab::project ${CMAKE_DL_LIBS})

# It is loaded into programs that are not sanitized, so neither is it.
add_library(overlab-originals MODULE originals/functions.cpp originals/route.cpp)
target_include_directories(overlab-originals PRIVATE ${PROJECT_SOURCE_DIR}/harness)
target_compile_options(overlab-originals PRIVATE -fno-sanitize=all -fno-exceptions
                       -ftls-model=initial-exec -Wno-format-truncation)
target_link_options(overlab-originals PRIVATE -fno-sanitize=all LINKER:-z,defs)
target_link_libraries(overlab-originals PRIVATE ${CMAKE_DL_LIBS})
# Its functions have the C library's names and other types, so they stay apart from their callers.
set_target_properties(overlab-originals PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF
                      LIBRARY_OUTPUT_DIRECTORY ${OVERLAB_LIB_DIR})
add_dependencies(overlab_program overlab-originals)
