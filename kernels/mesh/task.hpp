// Everything that a device can be asked to do with triangles.
#pragma once

#include <variant>

#include "kernels/mesh/layers.hpp"
#include "kernels/mesh/placing.hpp"
#include "kernels/raster/setup.hpp"
#include "kernels/task.hpp"

namespace diffdvr {

/// These have kernels of their own on each device.
using MeshJob =
    std::variant<NearestJob, CrossingsJob, RasterJob<float>, RasterJob<Seeded>, RasterJob<double>, RasterAdjointJob>;

template <template <class> class... Varied>
struct InEachNumber {
  template <class... Others>
  using With = std::variant<Varied<float>..., Varied<Seeded>..., Varied<double>..., Others...>;
};

/// These work through an array, as those of kernels/task.hpp do.
using MeshItems = InEachNumber<PlaceVertices, ProjectVertices, SetUpTriangles, BlendLayer, AddBackground, SumCrossings,
                               AddDepths>::With<HitDistances<Seeded>, HitDistances<double>, FitBoxes, CornerTints,
                                                CheckFaces, PrepareRecords, ScatterTriangles, UnprojectGradients,
                                                ProjectionGradients, PeelAdjoint, ChainSpans, LayerAdjoint,
                                                CrossingsAdjoint, VertexGradients, PoseGradients, CollectExactSums>;

/// A struct, so that a device's header need not include all this.
struct MeshTask {
  template <class Task>
  MeshTask(const Task& task) : any(task) {}  // NOLINT(google-explicit-constructor): it stands for any of them

  std::variant<MeshJob, MeshItems> any;
};

}  // namespace diffdvr
