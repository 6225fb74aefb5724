overlab_module(analysis USES overlab::model)
file(GLOB parts CONFIGURE_DEPENDS order/*.cpp cost/*.cpp rules/*.cpp lab/*.cpp facts/*.cpp)
target_sources(overlab_analysis PRIVATE ${parts})
