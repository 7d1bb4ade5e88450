# The Python package, on this build. scripts/test installs what these need in build/python-tests.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name "${file}" NAME_WE)
  string(REPLACE test_ "" name "${name}")
  add_test(NAME Python.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" "${PROJECT_BINARY_DIR}" "${file}")
  set_property(TEST Python.${name} PROPERTY SKIP_RETURN_CODE 77)
endforeach()
