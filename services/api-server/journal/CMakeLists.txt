pinnace_library(api_server_journal FOLDERS etcd sqlite
  DEPS pinnace_storage_proto pinnace_rpc pinnace_api pinnace_base SQLite::SQLite3 OpenSSL::Crypto
    ZLIB::ZLIB)
