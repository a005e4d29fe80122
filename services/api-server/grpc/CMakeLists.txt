pinnace_library(api_server_grpc
  DEPS api_server_registry api_server_journal pinnace_snapshots_proto api_relay pinnace_faults pinnace_rpc pinnace_rpc_proto pinnace_agent_proto
    pinnace_codec pinnace_api pinnace_base OpenSSL::Crypto)
