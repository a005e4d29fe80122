cmake_minimum_required(VERSION 3.25)
project(FailoverTest LANGUAGES C CXX)
enable_testing()

if(NOT TARGET pinnace::gtest)  # It is there in Pinnace's own build.
  find_package(Pinnace REQUIRED)
endif()
find_package(GTest REQUIRED)
add_executable(failover_test failover_test.cc)
target_link_libraries(failover_test PRIVATE pinnace::gtest GTest::gtest_main)
set_target_properties(failover_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME failover_test COMMAND failover_test)
