set(compose_file ${PROJECT_SOURCE_DIR}/docker-compose.yml)
add_custom_command(
  OUTPUT compose_file.cc
  COMMAND ${CMAKE_COMMAND} -DINPUT=${compose_file} -DOUTPUT=compose_file.cc -DNAME=kComposeFile
    -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${compose_file} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding docker-compose.yml")
add_library(drill_compose_file STATIC ${CMAKE_CURRENT_BINARY_DIR}/compose_file.cc)

pinnace_library(drill FOLDERS stages
  DEPS cli simulation drill_compose_file pinnace_drill_proto pinnace_scheduler_proto pinnace_codec
    pinnace_client pinnace_api pinnace_base)
