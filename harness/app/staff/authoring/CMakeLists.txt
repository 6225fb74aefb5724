overlab_module(authoring USES overlab::cases overlab::check overlab::sandbox overlab::workspace)
