overlab_module(base USES fmt::fmt rapidjson::headers Threads::Threads)
set_source_files_properties(layout.cpp PROPERTIES
                            COMPILE_DEFINITIONS OVERLAB_VERSION="${PROJECT_VERSION}")
