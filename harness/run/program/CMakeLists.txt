overlab_module(program USES overlab::check overlab::inject overlab::lines overlab::model
               overlab::project ${CMAKE_DL_LIBS})
