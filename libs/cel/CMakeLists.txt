pinnace_library(pinnace_cel DEPS pinnace_object pinnace_text $<LINK_ONLY:PkgConfig::re2>)
