overlab_module(import USES overlab::format overlab::sandbox SQLite::SQLite3)
