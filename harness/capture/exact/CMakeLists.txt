# The part of measuring kernels' bytes that needs neither a GPU nor the Sanitizer API.
overlab_module(exact USES overlab::model overlab::record)
