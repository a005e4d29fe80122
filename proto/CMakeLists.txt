set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(staging ${CMAKE_CURRENT_BINARY_DIR}/staging)
file(MAKE_DIRECTORY ${generated} ${staging})

# The headers that generated code reads, compiled once for all of it.
add_library(pinnace_precompiled_protobuf OBJECT ${PROJECT_SOURCE_DIR}/cmake/precompiled/empty.cc)
target_link_libraries(pinnace_precompiled_protobuf PRIVATE protobuf::libprotobuf)
target_precompile_headers(pinnace_precompiled_protobuf PRIVATE
  <google/protobuf/descriptor.pb.h> <google/protobuf/map_field_inl.h>
  <google/protobuf/timestamp.pb.h> <google/protobuf/wire_format.h> <google/protobuf/wrappers.pb.h>)

# pinnace_protos(NAME FILES ... [DEPS ...]) compiles proto files, named as they are imported, into a
# library. Generated code is replaced only when it differs, so rewording a comment rebuilds nothing.
function(pinnace_protos name)
  cmake_parse_arguments(arg "" "" "FILES;DEPS" ${ARGN})
  foreach(file IN LISTS arg_FILES)
    string(REGEX REPLACE "\\.proto$" ".pb" stem ${file})
    cmake_path(GET stem PARENT_PATH folder)
    file(MAKE_DIRECTORY ${generated}/${folder})
    add_custom_command(
      OUTPUT ${generated}/${stem}.h ${generated}/${stem}.cc
      COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${staging} ${file}
      COMMAND ${CMAKE_COMMAND} -E copy_if_different
              ${staging}/${stem}.h ${staging}/${stem}.cc ${generated}/${folder}
      DEPENDS ${file}
      COMMENT "Generating ${stem}.cc")
    list(APPEND sources ${generated}/${stem}.cc)
  endforeach()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf ${arg_DEPS})
  target_precompile_headers(${name} REUSE_FROM pinnace_precompiled_protobuf)
endfunction()

# The objects: every file of the API that does not belong to one of Pinnace's own gRPC services.
file(GLOB objects CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  pinnace/v1/*.proto pinnace/*/v1/*.proto)
list(FILTER objects EXCLUDE REGEX "/(agent|certificates|cluster|faults|scheduler|snapshots)\\.proto$")
pinnace_protos(pinnace_proto FILES ${objects})

# pinnace/v1/objects.h includes them all, so that the table of kinds need not list them.
list(TRANSFORM objects REPLACE "(.+)\\.proto" "#include \"\\1.pb.h\"\n" OUTPUT_VARIABLE includes)
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT ${generated}/pinnace/v1/objects.h CONTENT "#pragma once\n${includes}")

# What Pinnace's own processes say to each other.
pinnace_protos(pinnace_rpc_proto FILES
  pinnace/twin/cluster.proto pinnace/v1/certificates.proto grpc/health/v1/health.proto
  grpc/reflection/v1/reflection.proto)

pinnace_protos(pinnace_agent_proto FILES pinnace/v1/agent.proto)
pinnace_protos(pinnace_faults_proto FILES pinnace/v1/faults.proto)
pinnace_protos(pinnace_snapshots_proto FILES pinnace/v1/snapshots.proto)
pinnace_protos(pinnace_drill_proto FILES pinnace/config/drill.proto)
pinnace_protos(pinnace_scheduler_proto FILES pinnace/v1/scheduler.proto pinnace/config/scheduler.proto
  DEPS pinnace_proto)

# What the api-server stores, and what it says to etcd.
pinnace_protos(pinnace_storage_proto FILES pinnace/storage/storage.proto etcd/kv.proto)

# What the agent stores.
pinnace_protos(pinnace_ledger_proto FILES pinnace/storage/folder_ledger.proto)

# What the agent says to containerd.
pinnace_protos(pinnace_cri_proto FILES runtime/v1/api.proto)
pinnace_protos(pinnace_containerd_proto FILES containerd/tasks.proto)

# Older clients ask for reflection by the name v1alpha, which differs from v1 in nothing else.
set(reflection grpc/reflection/v1/reflection.proto)
set(old_reflection grpc/reflection/v1alpha/reflection.proto)
file(READ ${reflection} text)
string(REPLACE "package grpc.reflection.v1;" "package grpc.reflection.v1alpha;" text "${text}")
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/derived/${old_reflection} CONTENT "${text}" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${reflection})

# The API as users see it, comments included. It needs no code: reflection serves it as data.
file(GLOB public_protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  pinnace/v1/*.proto pinnace/*/v1/*.proto google/rpc/*.proto grpc/*/v1/*.proto)
set(descriptors ${CMAKE_CURRENT_BINARY_DIR}/descriptors.binpb)
add_custom_command(
  OUTPUT ${descriptors}
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} -I${CMAKE_CURRENT_BINARY_DIR}/derived
          --include_source_info --include_imports --descriptor_set_out=${descriptors}
          ${public_protos} ${old_reflection}
  DEPENDS ${public_protos}
  COMMENT "Describing the API")
pinnace_embed(pinnace_descriptors EmbeddedDescriptors ${CMAKE_CURRENT_BINARY_DIR} descriptors.binpb)
