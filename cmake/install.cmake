# What `cmake --install` and CPack deliver, as two components: programs, and dev.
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

set(config lib/cmake/Pinnace)
write_basic_package_version_file(PinnaceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT PinnaceTargets NAMESPACE pinnace:: DESTINATION ${config} COMPONENT dev)
install(FILES cmake/PinnaceConfig.cmake cmake/library_dependencies.cmake
  ${PROJECT_BINARY_DIR}/PinnaceConfigVersion.cmake DESTINATION ${config} COMPONENT dev)
install(DIRECTORY libs services tools ${PROJECT_BINARY_DIR}/proto/generated/pinnace
  DESTINATION include/pinnace COMPONENT dev FILES_MATCHING PATTERN *.h PATTERN *.inc
  PATTERN *_fixture.h EXCLUDE PATTERN testing EXCLUDE PATTERN web EXCLUDE PATTERN completions EXCLUDE)

install(TARGETS pinnace pinnace-api-server pinnace-controller-manager pinnace-scheduler
  pinnace-kubelet-agent RUNTIME DESTINATION bin COMPONENT programs)
install(DIRECTORY docs examples DESTINATION share/pinnace USE_SOURCE_PERMISSIONS COMPONENT programs
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY proto/pinnace/v1 DESTINATION share/pinnace/proto/pinnace COMPONENT programs)
install(DIRECTORY deploy/systemd DESTINATION share/pinnace/deploy COMPONENT programs)
install(FILES deploy/dnsmasq.conf DESTINATION share/pinnace/deploy COMPONENT programs)
install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system COMPONENT programs
  FILES_MATCHING PATTERN *.service)
install(FILES deploy/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME pinnace.conf
  COMPONENT programs)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/pinnace
  COMPONENT programs)
install(PROGRAMS scripts/install-packages scripts/as-root DESTINATION share/pinnace/scripts
  COMPONENT programs)
install(FILES LICENSE DESTINATION share/doc/pinnace RENAME copyright COMPONENT programs)
set(completions tools/pinnace/completions/pinnace)
install(FILES ${completions}.bash DESTINATION share/bash-completion/completions RENAME pinnace
  COMPONENT programs)
install(FILES ${completions}.zsh DESTINATION share/zsh/vendor-completions RENAME _pinnace
  COMPONENT programs)
install(FILES ${completions}.fish DESTINATION share/fish/vendor_completions.d COMPONENT programs)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME pinnace)
set(CPACK_PACKAGE_CONTACT "The Pinnace maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Small Kubernetes control plane for a laptop or a CI job")
set(CPACK_PACKAGE_FILE_NAME pinnace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME pinnace)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
string(JOIN ", " CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS conntrack containerd
  containernetworking-plugins dnsmasq-base etcd-server iproute2 iptables nftables xdg-utils)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The pinnace command, the four services, the manual and examples.")
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The C++ client and the GoogleTest fixture, as a CMake package.")
string(JOIN ", " CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "pinnace (= ${PROJECT_VERSION})" libabsl-dev
  libboost-json1.81-dev libgrpc++-dev libgtest-dev libprotobuf-dev libspdlog-dev libsqlite3-dev
  libssl-dev libyaml-dev pkgconf zlib1g-dev)
include(CPack)
