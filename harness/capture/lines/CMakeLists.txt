overlab_module(lines USES overlab::base elfutils::dw)
