pinnace_library(api_streams DEPS api_server_https api_relay pinnace_spdy pinnace_agent_proto)
# Beast is slow to compile, so an edit elsewhere must not compile it again.
set_source_files_properties(websocket.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
