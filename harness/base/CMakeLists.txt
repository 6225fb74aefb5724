overlab_module(base USES fmt::fmt rapidjson::headers Threads::Threads)
target_compile_definitions(overlab_base PRIVATE OVERLAB_VERSION="${PROJECT_VERSION}")

# glibc has iconv, but where GNU libiconv is installed, as with conda, its header comes first.
find_library(OVERLAB_ICONV iconv)
if(OVERLAB_ICONV)
  target_link_libraries(overlab_base PRIVATE ${OVERLAB_ICONV})
endif()
