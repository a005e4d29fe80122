pinnace_tests(pinnace_verdicts_test DEPS pinnace_codec pinnace_api $<LINK_ONLY:Boost::json>)
