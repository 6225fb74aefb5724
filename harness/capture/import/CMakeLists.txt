overlab_module(import USES overlab::trace overlab::sandbox SQLite::SQLite3)
