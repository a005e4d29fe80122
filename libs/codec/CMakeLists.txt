pinnace_library(pinnace_codec DEPS pinnace_api pinnace_base Boost::json PkgConfig::yaml)
add_subdirectory(patch)
