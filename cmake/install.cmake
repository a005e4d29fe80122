# What `cmake --install` and CPack deliver, in these components:
#   programs   the five programs
#   licenses   the licences of Pinnace and of the libraries inside the programs
#   data       the manual, examples, protos, completions, units and the compose cluster
#   dev        the CMake package, which is tied to the versions of this system's libraries
include(CMakePackageConfigHelpers)

# pinnace_export(NAME DEPS...) makes pinnace::NAME, for other projects to link to.
function(pinnace_export name)
  set(target pinnace_exported_${name})
  add_library(${target} INTERFACE)
  add_library(pinnace::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/pinnace>)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_compile_options(${target} INTERFACE -Ulinux)  # A proto field is named linux.
  target_link_libraries(${target} INTERFACE ${ARGN} pinnace_proto)
  _pinnace_install_with_dependencies(${target})
endfunction()

function(_pinnace_install_with_dependencies target)
  get_target_property(seen ${target} PINNACE_INSTALLED)
  if(seen)
    return()
  endif()
  set_target_properties(${target} PROPERTIES PINNACE_INSTALLED ON)
  install(TARGETS ${target} EXPORT PinnaceTargets ARCHIVE DESTINATION lib/pinnace COMPONENT dev)
  get_target_property(dependencies ${target} INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM dependencies REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  foreach(dependency IN LISTS dependencies)
    if(TARGET ${dependency} AND NOT dependency MATCHES "::")
      _pinnace_install_with_dependencies(${dependency})
    endif()
  endforeach()
endfunction()

pinnace_export(client local_client)  # For tools/pinnace/connection.h.
pinnace_export(gtest simulation)  # For tools/simulation/cluster_test.h.

cmake_host_system_information(RESULT built_on QUERY DISTRIB_PRETTY_NAME)
set(config lib/cmake/Pinnace)
write_basic_package_version_file(PinnaceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT PinnaceTargets NAMESPACE pinnace:: DESTINATION ${config} COMPONENT dev)
configure_file(cmake/PinnaceConfig.cmake.in PinnaceConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/PinnaceConfig.cmake cmake/library_dependencies.cmake
  ${PROJECT_BINARY_DIR}/PinnaceConfigVersion.cmake DESTINATION ${config} COMPONENT dev)
install(DIRECTORY libs services tools ${PROJECT_BINARY_DIR}/proto/generated/pinnace
  DESTINATION include/pinnace COMPONENT dev FILES_MATCHING PATTERN *.h PATTERN *.inc
  PATTERN *_fixture.h EXCLUDE PATTERN testing EXCLUDE PATTERN web EXCLUDE PATTERN completions EXCLUDE)

install(TARGETS pinnace pinnace-api-server pinnace-controller-manager pinnace-scheduler
  pinnace-kubelet-agent RUNTIME DESTINATION bin COMPONENT programs)

# The licences of all that is inside the programs: each archive, each library that is only headers,
# and the parts of the compiler's and glibc's runtime that every program holds.
find_file(PINNACE_CLI11_HEADER CLI/CLI.hpp)
find_file(PINNACE_SPDLOG_HEADER spdlog/logger.h)
find_file(PINNACE_FMT_HEADER fmt/format.h)
find_file(PINNACE_BOOST_HEADER boost/version.hpp HINTS ${Boost_INCLUDE_DIRS})
find_library(PINNACE_GCC_RUNTIME libgcc.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
find_library(PINNACE_GLIBC_RUNTIME libc_nonshared.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
set(inside ${PINNACE_ARCHIVES} ${BOOST_URL_LIBRARY} ${JEMALLOC_LIBRARY} ${PINNACE_CLI11_HEADER}
  ${PINNACE_SPDLOG_HEADER} ${PINNACE_FMT_HEADER} ${PINNACE_BOOST_HEADER} ${PINNACE_GCC_RUNTIME}
  ${PINNACE_GLIBC_RUNTIME})
list(FILTER inside EXCLUDE REGEX NOTFOUND$)
install(CODE "
  set(gather [[${PROJECT_SOURCE_DIR}/scripts/gather-licenses;${PROJECT_BINARY_DIR}/licenses;${inside}]])
  execute_process(COMMAND \${gather} COMMAND_ERROR_IS_FATAL ANY)"
  COMPONENT licenses)
install(DIRECTORY ${PROJECT_BINARY_DIR}/licenses DESTINATION share/pinnace COMPONENT licenses)

install(DIRECTORY docs examples DESTINATION share/pinnace USE_SOURCE_PERMISSIONS COMPONENT data
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY proto/pinnace/v1 proto/pinnace/apiextensions
  DESTINATION share/pinnace/proto/pinnace COMPONENT data)
install(DIRECTORY deploy DESTINATION share/pinnace USE_SOURCE_PERMISSIONS COMPONENT data)
install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system COMPONENT data
  FILES_MATCHING PATTERN *.service)
install(FILES deploy/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME pinnace.conf
  COMPONENT data)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/pinnace
  COMPONENT data)
install(PROGRAMS scripts/as-root scripts/build-base-image scripts/build-image scripts/build-pod-images
  scripts/install-packages scripts/pod-image-wget DESTINATION share/pinnace/scripts COMPONENT data)
file(READ LICENSE license)
file(CONFIGURE OUTPUT copyright CONTENT "Pinnace is under the licence below. The licences of the \
libraries inside its programs are in\n../../pinnace/licenses.\n${license}")
install(FILES ${PROJECT_BINARY_DIR}/copyright DESTINATION share/doc/pinnace COMPONENT data)
set(completions tools/pinnace/completions/pinnace)
install(FILES ${completions}.bash DESTINATION share/bash-completion/completions RENAME pinnace
  COMPONENT data)
install(FILES ${completions}.zsh DESTINATION share/zsh/vendor-completions RENAME _pinnace
  COMPONENT data)
install(FILES ${completions}.fish DESTINATION share/fish/vendor_completions.d COMPONENT data)

# There is no source beside the installed compose file, so it must not try to build the image.
file(READ docker-compose.yml compose)
string(REGEX REPLACE "    build:\n(      [^\n]*\n)+" "" compose "${compose}")
file(WRITE ${PROJECT_BINARY_DIR}/docker-compose.yml "${compose}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS docker-compose.yml)
install(FILES ${PROJECT_BINARY_DIR}/docker-compose.yml DESTINATION share/pinnace COMPONENT data)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME pinnace)
set(CPACK_PACKAGE_CONTACT "The Pinnace maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Small Kubernetes control plane for a laptop or a CI job")
set(CPACK_PACKAGE_FILE_NAME pinnace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL programs licenses data dev)
foreach(component PROGRAMS LICENSES DATA)
  set(CPACK_COMPONENT_${component}_GROUP main)
endforeach()
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME pinnace)
set(CPACK_DEBIAN_MAIN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)  # The .deb asks for the glibc that its programs really need.
string(JOIN ", " CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS conntrack containerd
  containernetworking-plugins dnsmasq-base etcd-server iproute2 iptables nftables tzdata xdg-utils)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The pinnace command, the four services, the manual and examples.")
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The C++ client and the GoogleTest fixture, as a CMake package.")
set(boost ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR})
string(JOIN ", " CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "pinnace (= ${PROJECT_VERSION})" libabsl-dev
  libboost-json${boost}-dev libboost-url${boost}-dev libgrpc++-dev libgtest-dev libprotobuf-dev
  libre2-dev libsqlite3-dev libssl-dev libyaml-dev pkgconf zlib1g-dev)
include(CPack)
