overlab_module(cupti USES overlab::record cuda::cupti ${CMAKE_DL_LIBS})
