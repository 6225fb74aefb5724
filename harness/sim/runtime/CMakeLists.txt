overlab_module(sim USES overlab::ledger overlab::model overlab::ptx overlab::record cuda::headers ${CMAKE_DL_LIBS})

# Solutions find the runtime's functions only when they are loaded, so nothing pulls these objects
# out of the archive at link time.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
target_link_options(overlab_sim INTERFACE
  "LINKER:--whole-archive,$<TARGET_FILE:overlab_sim>,--no-whole-archive"
  "LINKER:--dynamic-list=${exports}")
set_property(TARGET overlab_sim APPEND PROPERTY INTERFACE_LINK_DEPENDS ${exports})
