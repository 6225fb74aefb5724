overlab_module(course USES overlab::analysis yaml-cpp::yaml-cpp)
