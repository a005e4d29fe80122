pinnace_library(api_server_journal
  DEPS pinnace_codec pinnace_contracts pinnace_rpc pinnace_storage_proto OpenSSL::Crypto SQLite::SQLite3
       ZLIB::ZLIB)
