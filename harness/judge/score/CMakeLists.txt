overlab_module(score USES overlab::course)
