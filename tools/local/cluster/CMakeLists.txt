# Makes, starts, stops and deletes a cluster of processes on this machine.
pinnace_library(local DEPS local_client pinnace_storage_proto)
pinnace_optimise_lightly(local)
