# The commands that the README and the walk-throughs show.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/walkthroughs/*.md")
foreach(page IN LISTS pages)
  get_filename_component(name "${page}" NAME_WE)
  add_test(NAME Manual.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run_page.sh" "${page}" "${PROJECT_BINARY_DIR}")
  set_property(TEST Manual.${name} PROPERTY SKIP_RETURN_CODE 77)
endforeach()
