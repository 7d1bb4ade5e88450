# A whole toolchain without root: CUDA 12.9, g++ 14 and the libraries. docs/building.md has the commands.
name: diffdvr
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=14
  - gxx=14
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-static
  - cmake>=3.25
  - ninja
  - pkg-config
  - blosc
  - bzip2
  - cli11
  - fmt
  - font-ttf-dejavu
  - freetype
  - libdeflate
  - libhwy
  - liblzma-devel
  - libpng
  - libtiff>=4.5
  - lz4-c
  - nettle
  - nlohmann_json
  - openexr
  - pugixml
  - spdlog>=1.15 # older builds hold their own copy of fmt
  - tbb-devel
  - utfcpp
  - eigen
  - zlib
  - zstd
  # Optional: more volume and scan formats, meshes, the editor, and the tests.
  - libitk-devel
  - openjpeg>=2.5
  - charls
  - hdf5
  - libnetcdf
  - libmatio
  - openvdb
  - libboost-headers # for OpenVDB
  - assimp
  - libtinyobjloader
  - cpp-httplib
  - gmock
  - gtest
