add_subdirectory(hosted)
add_subdirectory(intake)
add_subdirectory(sheet)

overlab_module(batch USES overlab::authoring overlab::check overlab::hosted overlab::intake overlab::report overlab::sandbox overlab::sheet)
