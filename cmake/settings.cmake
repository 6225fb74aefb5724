# Compiler settings, and the layout that the built tree shares with an installed one.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Most of a file's compile time goes to headers and templates that its neighbours use too, so each
# library is compiled as one file. The linter reads every file alone, and finds missing includes.
option(CMAKE_UNITY_BUILD "Compile each library as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Designated initialisers leave out defaulted fields on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-subobject-linkage) # it takes the files of a unity build for headers
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC bug 105329: a false alarm inside std::string
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12.3)
    add_compile_options(-Wno-array-bounds -Wno-stringop-overread) # and inside std::vector
  endif()
endif()

# The runners start once for each check, and load only the libraries that they call.
add_link_options(LINKER:--as-needed)

option(OVERLAB_PORTABLE "Build for the package, which remembers none of this machine's tools" OFF)
if(OVERLAB_PORTABLE)
  add_compile_options(-Wno-error) # a warning is for the ordinary build to stop at
endif()

set(OVERLAB_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(OVERLAB_LIB_DIR ${PROJECT_BINARY_DIR}/lib/overlab)
set(OVERLAB_SHARE_DIR ${PROJECT_BINARY_DIR}/share/overlab)
