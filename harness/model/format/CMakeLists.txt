overlab_module(format USES overlab::base ZLIB::ZLIB)
