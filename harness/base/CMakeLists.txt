overlab_module(base USES fmt::fmt rapidjson::headers nettle::nettle Threads::Threads)
target_compile_definitions(overlab_base PRIVATE OVERLAB_VERSION="${PROJECT_VERSION}")

# Objects of their own, so that only a program that makes digests loads Nettle, and the library
# inside a traced program does not load fmt.
set_source_files_properties(digest.cpp tables.cpp text.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# glibc has iconv, but where GNU libiconv is installed, as with conda, its header comes first.
find_library(OVERLAB_ICONV iconv)
if(OVERLAB_ICONV)
  target_link_libraries(overlab_base PRIVATE ${OVERLAB_ICONV})
endif()
