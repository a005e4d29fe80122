pinnace_library(api_server_discovery DEPS
  api_server_https api_server_registry pinnace_codec pinnace_views pinnace_contracts
  pinnace_descriptors OpenSSL::Crypto)
