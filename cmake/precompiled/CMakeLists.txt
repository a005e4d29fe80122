# The headers that nearly every file reads, compiled once for the product and once for tests.
# None of Pinnace's own headers is among them, so editing one rebuilds only its users.
add_library(pinnace_precompiled OBJECT empty.cc)
target_link_libraries(pinnace_precompiled PRIVATE pinnace_settings pinnace_proto)
target_precompile_headers(pinnace_precompiled PRIVATE common.h)

if(PINNACE_TESTS)
  add_library(pinnace_precompiled_test OBJECT empty.cc)
  target_link_libraries(pinnace_precompiled_test PRIVATE
    pinnace_settings pinnace_proto GTest::gmock GTest::gtest)
  target_compile_options(pinnace_precompiled_test PRIVATE -O0)
  target_precompile_headers(pinnace_precompiled_test PRIVATE common.h <gmock/gmock.h> <gtest/gtest.h>)
endif()
