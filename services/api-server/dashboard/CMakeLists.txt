file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/web web/*)
pinnace_embed(api_server_web EmbeddedWebFile ${CMAKE_CURRENT_SOURCE_DIR}/web ${files})
pinnace_library(api_server_dashboard DEPS api_server_https api_server_web)
