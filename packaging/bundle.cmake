# Makes the install in STAGE run on any machine: copies in the libraries that it needs from the
# conda environment LIBRARIES, with their licences, and checks what it asks of the system.
cmake_minimum_required(VERSION 3.22)

set(bundled ${STAGE}/lib/overlab/bundled)
set(licences ${STAGE}/share/doc/overlab/licences)

# The user's programs are built against their machine's C and C++ libraries, and ours are loaded
# into them, so those are never bundled. NVIDIA's come with the user's toolkit.
set(from_the_machine
    "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|cudart|cupti|sanitizer-public)\\.so.*)$")
# The newest symbol versions that Ubuntu 22.04 has.
set(newest_GLIBC 2.35)
set(newest_GLIBCXX 3.4.30)
set(newest_CXXABI 1.3.13)
set(newest_GCC 12.0.0)

function(run output)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${output} "${text}" PARENT_SCOPE)
endfunction()

function(check_versions file)
  run(text ${LIBRARIES}/bin/${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu-objdump -p ${file})
  string(REGEX MATCHALL " (GLIBC|GLIBCXX|CXXABI|GCC)_[0-9.]+" needs "${text}")
  foreach(need IN LISTS needs)
    string(REGEX MATCH "([A-Z]+)_(.*)" need ${need})
    if(CMAKE_MATCH_2 VERSION_GREATER newest_${CMAKE_MATCH_1})
      message(FATAL_ERROR "${file} needs ${need}, which Ubuntu 22.04 lacks")
    endif()
  endforeach()
endfunction()

# Bundles what the file needs, and makes it look there and nowhere on this machine.
function(relocate file)
  check_versions(${file})
  run(needed patchelf --print-needed ${file})
  string(REGEX MATCHALL "[^\n]+" needed "${needed}")
  list(FILTER needed EXCLUDE REGEX ${from_the_machine})
  run(ignored patchelf --remove-rpath ${file})
  if(NOT needed)
    return()
  endif()
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(RELATIVE_PATH bundled BASE_DIRECTORY ${folder} OUTPUT_VARIABLE way)
  # Unlike a RUNPATH this comes before LD_LIBRARY_PATH, which may name another conda environment.
  run(ignored patchelf --force-rpath --set-rpath $ORIGIN/${way} ${file})
  foreach(library IN LISTS needed)
    if(NOT EXISTS ${bundled}/${library})
      file(COPY_FILE ${LIBRARIES}/lib/${library} ${bundled}/${library})
      relocate(${bundled}/${library})
    endif()
  endforeach()
endfunction()

# Copies the licence of the conda package that holds `path`, and lists the package.
function(credit path)
  file(GLOB records ${LIBRARIES}/conda-meta/*.json)
  foreach(record IN LISTS records)
    file(READ ${record} text)
    string(FIND "${text}" "\"${path}\"" found)
    if(found EQUAL -1)
      continue()
    endif()
    foreach(key name version build license extracted_package_dir)
      string(JSON ${key} GET "${text}" ${key})
    endforeach()
    if(NOT EXISTS ${extracted_package_dir}/info)
      message(FATAL_ERROR "conda's cache has lost the licence of ${name}; remove ${LIBRARIES}")
    endif()
    if(NOT EXISTS ${licences}/${name})
      file(GLOB texts ${extracted_package_dir}/info/licenses/*)
      file(COPY ${texts} ${extracted_package_dir}/info/recipe DESTINATION ${licences}/${name}
           REGEX "/recipe/.*(test|\\.bat$)" EXCLUDE)
      file(APPEND ${licences}/README "${name} ${version} (${build}): ${license}\n")
    endif()
    return()
  endforeach()
  message(FATAL_ERROR "no conda package holds ${path}")
endfunction()

cmake_host_system_information(RESULT CMAKE_HOST_SYSTEM_PROCESSOR QUERY OS_PLATFORM)
file(GLOB_RECURSE files ${STAGE}/bin/* ${STAGE}/lib/*)
file(MAKE_DIRECTORY ${bundled})
foreach(file IN LISTS files)
  file(READ ${file} start LIMIT 4 HEX)
  if(start STREQUAL 7f454c46) # an ELF file
    relocate(${file})
  endif()
endforeach()

file(WRITE ${licences}/README [[
The libraries in lib/overlab/bundled are conda-forge's builds, changed only in where they look for
each other, and you may replace them with your own. CLI11 and RapidJSON are compiled in. Each
folder here has a library's licence, and the recipe that names its source and says how it was built.

]])
file(GLOB libraries RELATIVE ${bundled} ${bundled}/*)
list(TRANSFORM libraries PREPEND lib/)
foreach(path IN LISTS libraries ITEMS include/CLI/CLI.hpp include/rapidjson/reader.h)
  credit(${path})
endforeach()
