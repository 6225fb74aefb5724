find_package(CUDAToolkit 12.0 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8 the target had no namespace
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
add_library(rapidjson::headers INTERFACE IMPORTED)
target_include_directories(rapidjson::headers INTERFACE ${RAPIDJSON_INCLUDE_DIR})

find_path(LIBDW_INCLUDE_DIR elfutils/libdw.h REQUIRED)
find_library(LIBDW_LIBRARY dw REQUIRED)
find_library(LIBELF_LIBRARY elf REQUIRED)
add_library(elfutils::dw INTERFACE IMPORTED)
target_include_directories(elfutils::dw INTERFACE ${LIBDW_INCLUDE_DIR})
target_link_libraries(elfutils::dw INTERFACE ${LIBDW_LIBRARY} ${LIBELF_LIBRARY})

# CUDA's and CUPTI's headers without their libraries, for code that must start with no driver.
set(cuda_roots ${CUDAToolkit_BIN_DIR}/.. ${CUDAToolkit_LIBRARY_DIR}/..)
find_path(CUPTI_INCLUDE_DIR cupti.h REQUIRED HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cuda_roots}
          PATH_SUFFIXES include extras/CUPTI/include)
find_library(CUPTI_LIBRARY cupti REQUIRED HINTS ${CUDAToolkit_LIBRARY_DIR} ${cuda_roots}
             PATH_SUFFIXES lib lib64 extras/CUPTI/lib64)
add_library(cuda::headers INTERFACE IMPORTED)
target_include_directories(cuda::headers INTERFACE ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
add_library(cuda::cupti INTERFACE IMPORTED)
target_link_libraries(cuda::cupti INTERFACE cuda::headers ${CUPTI_LIBRARY})
