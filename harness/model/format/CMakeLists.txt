overlab_module(trace USES overlab::base ZLIB::ZLIB)
