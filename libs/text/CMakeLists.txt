pinnace_library(pinnace_text DEPS pinnace_base $<LINK_ONLY:Boost::json> PkgConfig::yaml)
