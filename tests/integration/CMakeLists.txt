# These drive the real processes through the pinnace command, as a user would.
add_test(NAME integration
  COMMAND ${PROJECT_SOURCE_DIR}/.cache/python/bin/pytest --quiet -p no:cacheprovider
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(integration PROPERTIES
  LABELS integration TIMEOUT 1800 RUN_SERIAL ON
  ENVIRONMENT PINNACE=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pinnace)
