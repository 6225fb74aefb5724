overlab_module(verify USES overlab::check overlab::project)
