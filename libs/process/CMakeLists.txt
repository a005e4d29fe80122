pinnace_library(pinnace_process
  DEPS pinnace_rpc pinnace_faults pinnace_client pinnace_base $<LINK_ONLY:Boost::json> PkgConfig::prometheus
    pinnace_allocator)
