pinnace_library(simulation DEPS
  api_server_registry controller_manager scheduler kubelet_agent pinnace_client pinnace_base)
target_link_libraries(simulation PUBLIC pinnace_faults)

# All that a test needs for cluster_test.h, also in another project.
add_library(pinnace_gtest INTERFACE)
add_library(pinnace::gtest ALIAS pinnace_gtest)
target_include_directories(pinnace_gtest INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_features(pinnace_gtest INTERFACE cxx_std_20)
target_compile_options(pinnace_gtest INTERFACE -Ulinux)  # A field has that name.
target_link_libraries(pinnace_gtest INTERFACE simulation pinnace_codec pinnace_proto)
