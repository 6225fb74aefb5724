overlab_module(authoring USES overlab::sandbox overlab::workspace)
