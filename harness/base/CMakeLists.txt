overlab_module(base USES fmt::fmt rapidjson::headers nettle::nettle Threads::Threads)
target_compile_definitions(overlab_base PRIVATE OVERLAB_VERSION="${PROJECT_VERSION}")

# An object of its own, so that only a program that makes digests loads Nettle.
set_source_files_properties(digest.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# glibc has iconv, but where GNU libiconv is installed, as with conda, its header comes first.
find_library(OVERLAB_ICONV iconv)
if(OVERLAB_ICONV)
  target_link_libraries(overlab_base PRIVATE ${OVERLAB_ICONV})
endif()
