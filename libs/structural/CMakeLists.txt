pinnace_library(pinnace_structural DEPS pinnace_cel pinnace_checks pinnace_codec $<LINK_ONLY:PkgConfig::re2> TEST_DEPS pinnace_patch)
