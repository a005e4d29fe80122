pinnace_library(api_server_journal DEPS pinnace_api pinnace_base SQLite::SQLite3)
