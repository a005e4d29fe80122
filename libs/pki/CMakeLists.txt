pinnace_library(pinnace_pki DEPS pinnace_client pinnace_contracts OpenSSL::Crypto)
