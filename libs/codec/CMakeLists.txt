pinnace_library(pinnace_codec DEPS pinnace_schema pinnace_text)
add_subdirectory(patch)
