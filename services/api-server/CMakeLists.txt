add_subdirectory(journal)
add_subdirectory(store)
add_subdirectory(registry)
add_subdirectory(relay)
add_subdirectory(grpc)
add_subdirectory(https)
add_subdirectory(streams)
add_subdirectory(discovery)
add_subdirectory(dashboard)
add_subdirectory(rest)
add_subdirectory(switchboard)
pinnace_program(pinnace-api-server DEPS
  api_server_grpc api_server_https api_server_rest api_server_registry api_server_journal
  api_server_switchboard api_relay pinnace_process pinnace_rpc pinnace_base)
