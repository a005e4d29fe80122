cmake_minimum_required(VERSION 3.25)
project(Pinnace VERSION 0.1.0 LANGUAGES C CXX)

option(PINNACE_TESTS "Build the tests and benchmarks" ON)
option(PINNACE_UNITY "Compile files in groups: faster from cold, slower for one edit" ON)
option(PINNACE_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)  # GNU mode defines `linux`, which is also the name of a field.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

enable_testing()
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# Dependencies point one way: each folder uses only those listed before it.
add_subdirectory(proto)
add_subdirectory(cmake/precompiled)
add_subdirectory(libs/base)
add_subdirectory(libs/api)
add_subdirectory(libs/codec)
add_subdirectory(libs/client)
add_subdirectory(libs/rpc)
add_subdirectory(services/api-server)
add_subdirectory(services/controller-manager)
add_subdirectory(services/scheduler)
add_subdirectory(services/kubelet-agent)
add_subdirectory(tools/simulation)
add_subdirectory(tools/pinnace)
if(PINNACE_TESTS)
  add_subdirectory(tests)
endif()
