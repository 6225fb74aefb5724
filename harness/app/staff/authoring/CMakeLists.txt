overlab_module(authoring USES overlab::workspace)
