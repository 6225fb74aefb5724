overlab_module(record USES overlab::base cuda::headers)
