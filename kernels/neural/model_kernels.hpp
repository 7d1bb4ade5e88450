// The kernels of one neural model on one device. Calls take effect in order, as the device's own do.
#pragma once

#include <variant>

#include "kernels/neural/batch_loss.hpp"
#include "kernels/neural/batch_tasks.hpp"
#include "kernels/neural/lattice.hpp"
#include "kernels/neural/update_job.hpp"
#include "kernels/tape/recording.hpp"
#include "kernels/task.hpp"

namespace diffdvr {

using NeuralTask =
    std::variant<ToColumns, ToRows, LatticePoints, DrawVoxels, BatchLoss, StartRays<float>, StartRays<Seeded>,
                 WantPages, EnterPages, ProbePoints, RecordValues, ChooseOutput, RecordSlopes, TapeBackward>;

/// Every sum has the same bits on every run.
class ModelKernels {
 public:
  virtual ~ModelKernels() = default;

  /// How many points keep the device busy.
  virtual std::int64_t batch_points() const = 0;

  /// They lie on the device, and must stay as they are while they are in use.
  virtual void use(const float* weights) = 0;

  /// Whether it has `infer`, which goes from points to outputs without storing features.
  virtual bool fuses_inference() const { return false; }
  virtual void infer(const Columns& /*points*/, const Columns& /*outputs*/) {}

  virtual void encode(EncodingJob job) = 0;
  /// Adds to the job's `d_points`; or for a sum or product, stores its operands' `d_features`.
  virtual void encoding_backward(EncodingJob job) = 0;
  /// Of a grid. Adds to the derivative by its own weights.
  virtual void table_backward(EncodingJob job, float* d_table) = 0;
  virtual void network(const NetworkJob& job) = 0;
  virtual void update(const UpdateJob& job) = 0;
  virtual void run(const NeuralTask& task) = 0;

  /// Copies those that are not negative, in their order. It waits, and returns how many they are.
  virtual int compact(const int* numbers, int size, int* kept) = 0;
  /// Any job but a `HeldRenderJob`.
  virtual void march(const RayTask& task, const TapeView& tape) = 0;
};

}  // namespace diffdvr
