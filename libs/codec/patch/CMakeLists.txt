pinnace_library(pinnace_patch DEPS pinnace_codec pinnace_api $<LINK_ONLY:Boost::json>)
