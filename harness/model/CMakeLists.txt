overlab_module(model USES overlab::trace)
