overlab_module(doctor USES overlab::check overlab::program)
