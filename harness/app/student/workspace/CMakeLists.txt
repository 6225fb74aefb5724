overlab_module(workspace USES overlab::compile overlab::score overlab::submitted)
