pinnace_library(pinnace_codec DEPS pinnace_api pinnace_base absl::synchronization $<LINK_ONLY:Boost::json> PkgConfig::yaml)
add_subdirectory(patch)
