pinnace_library(pinnace_codec DEPS pinnace_schema absl::synchronization)
add_subdirectory(patch)
