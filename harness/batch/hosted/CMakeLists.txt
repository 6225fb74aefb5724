overlab_module(hosted USES overlab::score)
