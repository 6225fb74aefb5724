add_library(overlab_samples STATIC database.cpp pipeline.cpp)
add_library(overlab::samples ALIAS overlab_samples)
target_include_directories(overlab_samples PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(overlab_samples PUBLIC overlab::format SQLite::SQLite3)
