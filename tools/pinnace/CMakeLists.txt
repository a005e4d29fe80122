pinnace_embed(cli_completions EmbeddedCompletion ${CMAKE_CURRENT_SOURCE_DIR}/completions
  pinnace.bash pinnace.fish pinnace.zsh)
pinnace_library(cli FOLDERS containers explain faults local objects operations
  DEPS cli_completions scheduler pinnace_rpc pinnace_agent_proto pinnace_snapshots_proto
    pinnace_rpc_proto pinnace_faults pinnace_codec pinnace_client pinnace_api pinnace_base)
add_subdirectory(drill)
add_subdirectory(plan)

pinnace_program(pinnace DEPS pinnace_allocator plan drill cli pinnace_base)
