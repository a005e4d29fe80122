pinnace_library(pinnace_schema DEPS pinnace_object pinnace_text absl::synchronization)
