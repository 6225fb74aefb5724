overlab_module(intake USES overlab::course LibArchive::LibArchive yaml-cpp::yaml-cpp)
