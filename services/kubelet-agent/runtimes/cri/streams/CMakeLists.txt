pinnace_library(cri_streams
  DEPS cri_pod_setup pinnace_faults pinnace_spdy pinnace_containerd_proto ${BOOST_URL_LIBRARY})
# Asio and Beast are slow to compile, so an edit elsewhere must not compile them again.
set_source_files_properties(command_pipes.cc runtime_streams.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
