pinnace_library(pinnace_rpc DEPS pinnace_client pinnace_api pinnace_base PkgConfig::grpcpp OpenSSL::Crypto)
