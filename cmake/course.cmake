# Copies the stock course beside the program, where it looks for it.
file(GLOB_RECURSE course_files CONFIGURE_DEPENDS labs/* reference/* rubric/* assignments/*)
set(course_folders)
foreach(folder labs reference rubric assignments)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder})
    list(APPEND course_folders ${folder})
  endif()
endforeach()

set(course_dir ${OVERLAB_SHARE_DIR}/course)
set(copy_commands)
foreach(folder IN LISTS course_folders)
  list(APPEND copy_commands COMMAND ${CMAKE_COMMAND} -E copy_directory
       ${PROJECT_SOURCE_DIR}/${folder} ${course_dir}/${folder})
endforeach()

# What the prebuilt drivers are made from. The course cannot stand for that, since a handout has its
# own, which may change.
set(prebuilt_from ${OVERLAB_SHARE_DIR}/prebuilt-from)
file(GLOB driver_sources RELATIVE ${PROJECT_SOURCE_DIR}/labs labs/drivers/* labs/*/*.h labs/*/*.hpp
     labs/*/*.cuh)
foreach(file IN LISTS driver_sources)
  list(APPEND copy_commands COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/labs/${file}
       ${prebuilt_from}/${file})
endforeach()

# The list is a dependency too, so that a deleted file leaves the copy.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/course.list CONTENT "${course_files}")
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/course.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${course_dir} ${prebuilt_from}
  ${copy_commands}
  COMMAND ${CMAKE_COMMAND} -E touch ${PROJECT_BINARY_DIR}/course.stamp
  DEPENDS ${course_files} ${PROJECT_BINARY_DIR}/course.list
  COMMENT "Copying the course"
  VERBATIM)
add_custom_target(overlab_course_files ALL DEPENDS ${PROJECT_BINARY_DIR}/course.stamp)
