pinnace_library(cri_home DEPS cri_client pinnace_cri_proto pinnace_client pinnace_codec pinnace_api
  pinnace_base)
