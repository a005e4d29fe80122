pinnace_library(pinnace_cel DEPS pinnace_checks pinnace_text $<LINK_ONLY:PkgConfig::re2>)
