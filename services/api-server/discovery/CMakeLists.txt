pinnace_library(api_server_discovery DEPS
  api_server_https api_server_registry pinnace_codec pinnace_api pinnace_base
  pinnace_descriptors OpenSSL::Crypto)
