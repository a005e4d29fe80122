pinnace_library(cri_pod_setup
  DEPS cri_client pinnace_checks pinnace_contracts pinnace_text pinnace_agent_proto
       pinnace_ledger_proto)
pinnace_optimise_lightly(cri_pod_setup)
