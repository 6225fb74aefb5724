overlab_module(analysis USES overlab::model)
