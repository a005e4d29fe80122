pinnace_library(pinnace_schema DEPS pinnace_object absl::synchronization)
