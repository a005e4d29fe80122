pinnace_library(pinnace_spdy DEPS pinnace_text ZLIB::ZLIB)
