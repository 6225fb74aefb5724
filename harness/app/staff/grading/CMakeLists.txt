overlab_module(batch USES overlab::authoring overlab::check overlab::hosted overlab::intake overlab::report overlab::sandbox overlab::sheet)
