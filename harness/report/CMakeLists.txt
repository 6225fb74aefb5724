overlab_module(report USES overlab::judge overlab::score overlab::format cmark::gfm utf8proc::utf8proc)

# The page's style and scripts are ordinary source files, built into the program as text.
set(page_script "")
foreach(name model rows draw selection input main)
  file(READ web/${name}.js text)
  string(APPEND page_script "${text}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/${name}.js)
endforeach()
file(READ web/page.css page_style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/page.css)
configure_file(web/assets.cpp.in assets.cpp @ONLY)
target_sources(overlab_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
