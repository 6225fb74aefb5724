overlab_module(intake USES overlab::compile overlab::course LibArchive::LibArchive)
