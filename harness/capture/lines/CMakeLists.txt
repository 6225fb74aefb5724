overlab_module(lines USES overlab::trace elfutils::dw)
