pinnace_library(api_server_discovery
  DEPS api_server_https api_server_registry pinnace_catalog pinnace_descriptors OpenSSL::Crypto
  TEST_DEPS pinnace_kinds)
