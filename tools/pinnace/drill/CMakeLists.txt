pinnace_embed(drill_files EmbeddedDrillFile ${PROJECT_SOURCE_DIR}
  docker-compose.yml tools/pinnace/drill/report.css)

pinnace_library(drill FOLDERS stages
  DEPS cli simulation kubelet_agent drill_files pinnace_drill_proto pinnace_scheduler_proto pinnace_codec
    pinnace_client pinnace_api pinnace_base)
