target_sources(diffdvr_io PRIVATE
  mesh_file.cpp
  module_reader.cpp
  obj.cpp
  ply.cpp
  polygons.cpp
  stl_gltf.cpp
  triangulation.cpp)
