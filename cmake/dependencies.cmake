# Every library is a Debian 12 package; scripts/install-packages names them.
include(${CMAKE_CURRENT_LIST_DIR}/library_dependencies.cmake)
find_library(BOOST_URL_LIBRARY libboost_url.a REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull)

# jemalloc replaces glibc's allocator, which takes up to a sixth of the programs' time. Sanitizers
# bring their own allocator.
add_library(pinnace_allocator INTERFACE)
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  find_library(JEMALLOC_LIBRARY libjemalloc_pic.a REQUIRED)
  target_link_libraries(pinnace_allocator INTERFACE -Wl,--undefined=malloc ${JEMALLOC_LIBRARY})
endif()

if(PINNACE_TESTS)
  find_package(benchmark REQUIRED)
  find_package(GTest REQUIRED)
  find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
endif()
