file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(pinnace_test_support STATIC ${sources})
_pinnace_test_code(pinnace_test_support)
target_link_libraries(pinnace_test_support PRIVATE pinnace_api pinnace_base)
