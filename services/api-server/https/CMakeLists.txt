pinnace_library(api_server_https DEPS pinnace_pki pinnace_codec OpenSSL::SSL ${BOOST_URL_LIBRARY})
# Asio and Beast are slow to compile, so an edit elsewhere must not compile them again.
set_source_files_properties(request_parser.cc tls_listener.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
