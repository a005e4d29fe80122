pinnace_library(scheduler FOLDERS rules DEPS pinnace_client pinnace_api pinnace_base)
pinnace_program(pinnace-scheduler DEPS scheduler pinnace_rpc pinnace_base)
