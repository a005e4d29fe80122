pinnace_library(pinnace_kinds DEPS pinnace_catalog pinnace_checks pinnace_codec pinnace_structural pinnace_views $<LINK_ONLY:PkgConfig::re2>)
