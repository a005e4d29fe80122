pinnace_library(api_server_conversion
  DEPS api_server_store pinnace_kinds
  TEST_DEPS api_server_registry)
