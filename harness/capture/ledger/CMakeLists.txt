overlab_module(ledger USES overlab::model)
