file(GLOB drills CONFIGURE_DEPENDS *.yaml ${PROJECT_SOURCE_DIR}/examples/drills/*.yaml)
add_test(NAME failures COMMAND pinnace drill --seeds 25 ${drills})
