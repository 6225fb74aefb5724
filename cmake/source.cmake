# Copies overlab's own source beside the program. `overlab handout --source` writes it out for
# students to build, and `init` and `new-lab` take their templates from it.
file(GLOB_RECURSE shipped_source CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     cmake/* completion/* examples/* harness/* templates/*)
foreach(file CMakeLists.txt LICENSE environment.yml run docs/findings.md docs/running.md
        docs/students.md docs/tracing.md docs/troubleshooting.md)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${file})
    list(APPEND shipped_source ${file})
  endif()
endforeach()

configure_file(templates/get-nvcc ${OVERLAB_SHARE_DIR}/get-nvcc COPYONLY FILE_PERMISSIONS
               OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

list(JOIN shipped_source "\n" source_lines)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/source.list CONTENT "${source_lines}\n")
list(TRANSFORM shipped_source PREPEND ${PROJECT_SOURCE_DIR}/)

# Going through an archive copies a list of files with their folders and modes in two commands.
set(source_copy ${OVERLAB_SHARE_DIR}/source)
set(source_archive ${PROJECT_BINARY_DIR}/source.tar)
add_custom_command(
  OUTPUT ${source_archive}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${source_archive} --files-from=${PROJECT_BINARY_DIR}/source.list
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${source_copy}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${source_copy}
  COMMAND ${CMAKE_COMMAND} -E chdir ${source_copy} ${CMAKE_COMMAND} -E tar xf ${source_archive}
  DEPENDS ${shipped_source} ${PROJECT_BINARY_DIR}/source.list
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Copying the source for handouts"
  VERBATIM)
add_custom_target(overlab_source_files DEPENDS ${source_archive})
add_dependencies(overlab_course_files overlab_source_files)
