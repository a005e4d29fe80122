pinnace_library(pinnace_spdy DEPS pinnace_codec pinnace_base ZLIB::ZLIB)
