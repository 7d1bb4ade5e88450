// The GPU's kernels. Each is queued on the current device's default stream; the caller checks for errors.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/fields/grid_view.hpp"
#include "kernels/march/adjoint_job.hpp"

namespace diffdvr::cuda {

void run(const RenderJob<float>& job, const GridView& grid);
void run(const RenderJob<Seeded>& job, const GridView& grid);
void run(const HeldRenderJob& job, const GridView& grid);
void run(const RayAdjointJob& job, const GridView& grid);
void run(const TransferAdjointJob& job, const GridView& grid);
void run(const FieldAdjointJob& job, const GridView& grid);

/// Writes the faces of 8- or 16-bit voxels to a cudaSurfaceObject_t of four channels.
void pack_faces(const GridView& voxels, std::uint64_t surface);

/// Tells why the current device cannot run this build's code, if it cannot.
cudaError_t load_kernels();

}  // namespace diffdvr::cuda
