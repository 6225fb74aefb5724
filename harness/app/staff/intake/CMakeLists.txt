overlab_module(intake USES overlab::compile overlab::course overlab::submitted LibArchive::LibArchive)
