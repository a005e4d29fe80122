pinnace_library(cli FOLDERS local objects DEPS pinnace_rpc pinnace_codec pinnace_client pinnace_api pinnace_base)
pinnace_program(pinnace DEPS cli pinnace_base)
