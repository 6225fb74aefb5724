# What runs inside a traced process, be it on a GPU or on the simulator.
overlab_module(traced_process USES overlab::record)
target_sources(overlab_traced_process PRIVATE ../hold.cpp ../journal_writer.cpp)
