pinnace_library(api_server_journal DEPS pinnace_storage_proto pinnace_rpc pinnace_views pinnace_contracts SQLite::SQLite3 OpenSSL::Crypto
    ZLIB::ZLIB)
