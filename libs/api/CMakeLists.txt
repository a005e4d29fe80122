pinnace_library(pinnace_api FOLDERS rules DEPS pinnace_base $<LINK_ONLY:Boost::json>)
