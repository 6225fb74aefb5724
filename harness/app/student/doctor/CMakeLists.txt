overlab_module(doctor USES overlab::check)
