pinnace_library(pinnace_rpc DEPS pinnace_faults pinnace_client pinnace_api pinnace_base pinnace_rpc_proto
  pinnace_descriptors PkgConfig::grpcpp OpenSSL::Crypto)
