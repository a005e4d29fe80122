# What the exported libraries need, here and in a project that uses them. Nothing here is REQUIRED:
# each library that is not found joins PINNACE_MISSING, so that one message can name them all.
set(PINNACE_MISSING "")

# pinnace_need(FOUND WHAT PACKAGE) notes WHAT, and Debian's PACKAGE of it, unless FOUND is true.
macro(pinnace_need found what package)
  if(NOT ${found})
    string(APPEND PINNACE_MISSING "  ${what} (on Debian, ${package})\n")
  endif()
endmacro()

find_package(Threads REQUIRED)
find_package(absl CONFIG QUIET)
pinnace_need(absl_FOUND "Abseil" libabsl-dev)
find_package(Protobuf QUIET)
pinnace_need(Protobuf_FOUND "Protocol Buffers" libprotobuf-dev)
find_package(Boost 1.81 CONFIG QUIET COMPONENTS json)
pinnace_need(Boost_FOUND "Boost 1.81 or later, with Boost.JSON" "libboost-json1.81-dev or later")
find_package(OpenSSL 3 QUIET)
pinnace_need(OpenSSL_FOUND "OpenSSL 3" libssl-dev)
find_package(SQLite3 QUIET)
pinnace_need(SQLite3_FOUND "SQLite" libsqlite3-dev)
find_package(ZLIB QUIET)
pinnace_need(ZLIB_FOUND "zlib" zlib1g-dev)

find_package(PkgConfig QUIET)
pinnace_need(PKG_CONFIG_FOUND "pkg-config, to find gRPC, RE2 and LibYAML" pkgconf)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(grpcpp QUIET IMPORTED_TARGET grpc++)
  pkg_check_modules(re2 QUIET IMPORTED_TARGET re2)
  pkg_check_modules(yaml QUIET IMPORTED_TARGET yaml-0.1)
endif()
pinnace_need(grpcpp_FOUND "gRPC for C++" libgrpc++-dev)
pinnace_need(re2_FOUND "RE2" libre2-dev)
pinnace_need(yaml_FOUND "LibYAML" libyaml-dev)

# The libraries whose binary interface changes from one version to the next.
string(JOIN ", " PINNACE_LIBRARY_VERSIONS "Abseil ${absl_VERSION}" "Boost ${Boost_VERSION}"
  "gRPC ${grpcpp_VERSION}" "Protocol Buffers ${Protobuf_VERSION}")
