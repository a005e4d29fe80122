pinnace_library(cri_probes DEPS kubelet_agent cri_client pinnace_cri_proto pinnace_rpc pinnace_rpc_proto
  pinnace_codec pinnace_base OpenSSL::SSL ${BOOST_URL_LIBRARY})
# Asio is slow to compile, so an edit elsewhere must not compile it again.
set_source_files_properties(dialer.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
