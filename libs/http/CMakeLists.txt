pinnace_library(pinnace_http
  DEPS pinnace_base OpenSSL::SSL ${BOOST_URL_LIBRARY}
  TEST_DEPS pinnace_pki)
# Asio and Beast are slow to compile, so an edit elsewhere must not compile them again.
set_source_files_properties(response_parser.cc tcp_transport.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
pinnace_optimise_lightly(pinnace_http)
