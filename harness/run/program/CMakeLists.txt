overlab_module(program USES overlab::compile overlab::inject overlab::lines overlab::model
               ${CMAKE_DL_LIBS})
