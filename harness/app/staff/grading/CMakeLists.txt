overlab_module(grading USES overlab::authoring overlab::check overlab::hosted overlab::intake overlab::report overlab::sandbox overlab::sheet)
