// The GPU's kernels. Each is queued on the current device's default stream; the caller checks for errors.
#pragma once

#include <cstdint>

#include "kernels/adjoint_job.hpp"

namespace diffdvr::cuda {

void run(const RenderJob<float>& job);
void run(const RenderJob<Seeded>& job);
void run(const HeldRenderJob& job);
void run(const RayAdjointJob& job);
void run(const TransferAdjointJob& job);
void run(const VoxelAdjointJob& job);

/// Writes the faces of 8- or 16-bit voxels to a cudaSurfaceObject_t of four channels.
void pack_faces(const GridView& voxels, std::uint64_t surface);

/// Whether this build holds code that the current device can run.
bool has_kernels();

}  // namespace diffdvr::cuda
