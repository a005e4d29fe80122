pinnace_library(api_server_faults
  DEPS api_server_write pinnace_contracts pinnace_faults
  TEST_DEPS api_server_registry)
