# Headers only. They are copied beside the program, so that other courses can build drivers.
add_library(overlab_lab_api INTERFACE)
add_library(overlab::lab_api ALIAS overlab_lab_api)
target_include_directories(overlab_lab_api INTERFACE ${PROJECT_SOURCE_DIR}/harness/run)

file(GLOB api_files CONFIGURE_DEPENDS *.h *.cu)
foreach(file IN LISTS api_files)
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${OVERLAB_SHARE_DIR}/include/lab_api/${name} COPYONLY)
endforeach()
file(GLOB api_headers CONFIGURE_DEPENDS *.h ${PROJECT_SOURCE_DIR}/labs/drivers/*.h)

# The stock drivers are built ahead of time, for any GPU: machine code for the oldest that nvcc
# knows and for the first of each generation, and PTX for those to come.
execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE listed
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" gpus "${listed}")
list(SORT gpus COMPARE NATURAL)
list(GET gpus 0 oldest)
list(FILTER gpus INCLUDE REGEX "^${oldest}$|0$")
list(TRANSFORM gpus PREPEND sm_)
list(JOIN gpus "," machine_code)
set(OVERLAB_ANY_GPU -arch=compute_${oldest} -code=${machine_code},compute_${oldest} CACHE INTERNAL "")

# A driver is built with the lab.h of the first lab whose rubric names it.
file(GLOB rubrics CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rubric/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rubrics})
set(drivers)
foreach(rubric IN LISTS rubrics)
  file(STRINGS ${rubric} line REGEX "^driver:")
  string(REGEX REPLACE "^driver: *([-_A-Za-z0-9]+).*" "\\1" name "${line}")
  get_filename_component(lab ${rubric} NAME_WE)
  set(source ${PROJECT_SOURCE_DIR}/labs/drivers/${name}.cu)
  set(driver ${OVERLAB_CUDA_DIR}/drivers/${name}.so)
  if(driver IN_LIST drivers OR NOT EXISTS ${source})
    continue()
  endif()
  list(APPEND drivers ${driver})
  add_custom_command(
    OUTPUT ${driver}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${OVERLAB_CUDA_DIR}/drivers
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3
            ${OVERLAB_ANY_GPU} -Wno-deprecated-gpu-targets -Xcompiler -fPIC,-fvisibility=hidden
            -I${PROJECT_SOURCE_DIR}/harness/run -I${PROJECT_SOURCE_DIR}/labs/${lab}
            -c ${source} -o ${name}.o
    COMMAND ${CMAKE_CXX_COMPILER} -shared -Wl,-Bsymbolic ${name}.o -o ${driver}
    DEPENDS ${source} ${api_headers} ${PROJECT_SOURCE_DIR}/labs/${lab}/lab.h
    COMMENT "Building the driver ${name}"
    VERBATIM)
endforeach()
add_custom_target(overlab_drivers ALL DEPENDS ${drivers})
