# It is loaded before the program's own libraries, so it must not choose their C++ runtime for them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(overlab-guard MODULE ${sources} ../record/unwind.cpp)
target_include_directories(overlab-guard PRIVATE ${PROJECT_SOURCE_DIR}/harness)
target_compile_options(overlab-guard PRIVATE -ftls-model=initial-exec -U_FORTIFY_SOURCE
                       -fno-delete-null-pointer-checks)
target_link_libraries(overlab-guard PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(overlab-guard PRIVATE -static-libstdc++ LINKER:-z,defs,-z,now,--exclude-libs=ALL
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(overlab-guard PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OVERLAB_LIB_DIR})
