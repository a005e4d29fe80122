pinnace_library(pinnace_object DEPS pinnace_base $<LINK_ONLY:Boost::json>)
