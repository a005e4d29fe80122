pinnace_library(pinnace_codec DEPS pinnace_schema)
add_subdirectory(patch)
