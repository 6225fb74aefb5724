overlab_module(record USES overlab::trace cuda::headers)
