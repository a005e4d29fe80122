pinnace_tests(pinnace_verdicts_test DEPS pinnace_kinds $<LINK_ONLY:Boost::json>)
