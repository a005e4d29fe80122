pinnace_library(pinnace_spdy DEPS pinnace_text pinnace_base ZLIB::ZLIB)
