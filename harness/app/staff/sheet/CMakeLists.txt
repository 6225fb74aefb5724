overlab_module(sheet USES overlab::base)
