overlab_module(submitted USES overlab::course overlab::project)
