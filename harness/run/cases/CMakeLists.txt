overlab_module(cases USES overlab::ledger overlab::program overlab::score overlab::submitted)
add_dependencies(overlab_cases overlab-cudart overlab-replay)
