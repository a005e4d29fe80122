pinnace_library(cri_probes
  DEPS cri_client kubelet_agent pinnace_rpc_proto pinnace_text OpenSSL::SSL ${BOOST_URL_LIBRARY})
# Asio is slow to compile, so an edit elsewhere must not compile it again.
set_source_files_properties(dialer.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
