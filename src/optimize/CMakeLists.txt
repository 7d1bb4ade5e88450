add_library(diffdvr_optimize STATIC
  checkpoint.cpp
  compression/compression.cpp
  compression/plan.cpp
  compression/source_voxels.cpp
  fit.cpp
  loop.cpp
  recipes/bone_pose.cpp
  recipes/densities.cpp
  recipes/joint.cpp
  recipes/mesh_fit.cpp
  recipes/mesh_pose.cpp
  recipes/neural.cpp
  recipes/pose.cpp
  recipes/shape.cpp
  recipes/transfer.cpp
  recipes/viewpoint.cpp
  recipes/volume.cpp
  resample.cpp
  unknowns/bones.cpp
  unknowns/cameras.cpp
  unknowns/meshes.cpp
  unknowns/refined.cpp
  unknowns/rigid_motion.cpp
  unknowns/transfer.cpp
  unknowns/volume.cpp
  unknowns/weights.cpp)
target_link_libraries(diffdvr_optimize PUBLIC diffdvr_loss PRIVATE TBB::tbb)
