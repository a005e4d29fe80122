pinnace_library(pinnace_structural DEPS pinnace_checks pinnace_codec PkgConfig::re2)
