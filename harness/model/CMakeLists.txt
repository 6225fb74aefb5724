overlab_module(model USES overlab::base)
