file(GLOB_RECURSE page_names CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/page"
     page/*.html page/*.css page/*.js page/*.svg)
set(page_arrays "")
set(page_entries "")
foreach(name IN LISTS page_names)
  string(MAKE_C_IDENTIFIER "${name}" array)
  diffdvr_embed("${CMAKE_CURRENT_SOURCE_DIR}/page/${name}" bytes)
  string(APPEND page_arrays "static const unsigned char ${array}[] = {${bytes}};\n")
  string(APPEND page_entries "{\"${name}\", ${array}},\n")
endforeach()
file(CONFIGURE OUTPUT page_files.cpp @ONLY CONTENT [[
#include "serve/page_files.hpp"

std::span<const diffdvr::PageFile> diffdvr::page_files() {
  @page_arrays@
  static const PageFile files[] = {@page_entries@};
  return files;
}
]])

add_library(diffdvr_serve STATIC guard.cpp routes.cpp serve.cpp "${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp")
target_link_libraries(diffdvr_serve PUBLIC diffdvr_workflows PRIVATE PkgConfig::nettle TBB::tbb)
diffdvr_runs_once(guard.cpp routes.cpp serve.cpp http_module.cpp)

# Debian's is a library that pkg-config knows, and conda-forge's a header with a CMake package.
option(DIFFDVR_HTTP "Build the module for serve if cpp-httplib is found" ON)
if(DIFFDVR_HTTP)
  pkg_check_modules(httplib_library QUIET IMPORTED_TARGET cpp-httplib)
  find_package(httplib QUIET)
endif()
if(DIFFDVR_HTTP AND (httplib_library_FOUND OR httplib_FOUND))
  diffdvr_add_module(http http_module.cpp)
  target_link_libraries(diffdvr_http PRIVATE $<IF:$<BOOL:${httplib_FOUND}>,httplib::httplib,PkgConfig::httplib_library>)
else()
  message(NOTICE "cpp-httplib: off or not found, so there is no editor. The Debian package libcpp-httplib-dev brings it")
endif()
