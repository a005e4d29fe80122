pinnace_library(api_server_discovery
  DEPS api_server_https pinnace_catalog pinnace_codec pinnace_views pinnace_descriptors OpenSSL::Crypto
  TEST_DEPS pinnace_kinds)
