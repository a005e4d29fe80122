pinnace_library(cli FOLDERS containers local objects
  DEPS pinnace_rpc pinnace_agent_proto pinnace_codec pinnace_client pinnace_api pinnace_base)
pinnace_program(pinnace DEPS cli pinnace_base)
