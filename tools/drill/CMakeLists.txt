pinnace_embed(drill_files EmbeddedDrillFile ${PROJECT_SOURCE_DIR}
  docker-compose.yml tools/drill/report.css)

pinnace_library(drill DEPS inspect local simulation kubelet_agent drill_files pinnace_drill_proto)
