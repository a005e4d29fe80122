pinnace_embed(cli_completions EmbeddedCompletion ${CMAKE_CURRENT_SOURCE_DIR}/completions
  pinnace.bash pinnace.fish pinnace.zsh)
pinnace_library(cli DEPS plan drill inspect local_admin cli_completions)
pinnace_optimise_lightly(cli)
pinnace_program(pinnace DEPS pinnace_allocator cli)
