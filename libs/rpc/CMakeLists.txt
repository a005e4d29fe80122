pinnace_library(pinnace_rpc
  DEPS pinnace_pki pinnace_client pinnace_rpc_proto pinnace_descriptors PkgConfig::grpcpp
    OpenSSL::Crypto)
# Asio is slow to compile, so an edit elsewhere must not compile it again.
set_source_files_properties(acceptor.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
