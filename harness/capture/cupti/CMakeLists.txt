overlab_module(cupti USES overlab::callbacks cuda::cupti)
