overlab_tests(lines USES overlab::lines overlab::record overlab::compile overlab::sandbox ${CMAKE_DL_LIBS})
