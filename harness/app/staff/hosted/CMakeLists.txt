overlab_module(hosted USES overlab::check overlab::report overlab::sandbox overlab::score overlab::submitted)
