overlab_module(judge USES overlab::model)
file(GLOB parts CONFIGURE_DEPENDS order/*.cpp phases/*.cpp cost/*.cpp rules/*.cpp lab/*.cpp
     cases/*.cpp facts/*.cpp)
target_sources(overlab_judge PRIVATE ${parts})
