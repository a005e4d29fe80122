cmake_minimum_required(VERSION 3.25)
project(Failover LANGUAGES C CXX)

if(NOT TARGET pinnace::client)  # It is there in Pinnace's own build.
  find_package(Pinnace REQUIRED)
endif()
add_executable(failover failover.cc)
target_link_libraries(failover PRIVATE pinnace::client)
set_target_properties(failover PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
