pinnace_library(cli FOLDERS containers explain local objects
  DEPS scheduler pinnace_rpc pinnace_agent_proto
        pinnace_codec pinnace_client pinnace_api pinnace_base)
pinnace_program(pinnace DEPS cli pinnace_base)
