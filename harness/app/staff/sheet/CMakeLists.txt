overlab_module(sheet USES overlab::base utf8proc::utf8proc)
