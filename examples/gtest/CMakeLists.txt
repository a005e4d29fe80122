# In a project of your own, these lines come first:
#
#   set(PINNACE_TESTS OFF)
#   add_subdirectory(path/to/pinnace pinnace EXCLUDE_FROM_ALL)
find_package(GTest REQUIRED)
add_executable(failover_test failover_test.cc)
target_link_libraries(failover_test PRIVATE pinnace::gtest GTest::gtest_main)
set_target_properties(failover_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME failover_test COMMAND failover_test)
