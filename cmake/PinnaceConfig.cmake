# find_package(Pinnace) gives pinnace::client and pinnace::gtest. The project needs both C and CXX.
include(${CMAKE_CURRENT_LIST_DIR}/library_dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PinnaceTargets.cmake)
