# What CUPTI and the Sanitizer API have in common: both call back at the two ends of a CUDA call.
overlab_module(callbacks USES overlab::record ${CMAKE_DL_LIBS})
