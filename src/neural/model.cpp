#include "neural/model.hpp"

#include <algorithm>
#include <ranges>

namespace diffdvr {

Model::Model(Device& device, Architecture architecture, Precision precision)
    : device_(device), architecture_(std::move(architecture)), kernels_(device.prepare(architecture_, precision)) {}

void Model::start(std::int64_t count, bool has_tangents) {
  length_ = rounded_up(count, batch_alignment);
  has_tangents_ = has_tangents;
}

Columns Model::columns(Buffer<float>& memory, int count) {
  const std::int64_t size = count * length_;
  float* values = memory.resize(has_tangents_ ? 2 * size : size);
  return {values, has_tangents_ ? values + size : nullptr, length_};
}

void Model::encode() {
  for (const EncodingPart& part : architecture_.parts) kernels_->encode({part, points(), features()});
}

Columns Model::forward() {
  if (!architecture_.network) return features();
  const Columns outputs = columns(outputs_, architecture_.outputs());
  kernels_->network({features(), outputs});
  return outputs;
}

Columns Model::infer() {
  if (!kernels_->fuses_inference()) {
    encode();
    return forward();
  }
  const Columns outputs = columns(outputs_, architecture_.outputs());
  kernels_->infer(points(), outputs);
  return outputs;
}

Columns Model::d_outputs() {
  return architecture_.network ? columns(d_outputs_, architecture_.outputs()) : d_features();
}

Columns Model::backward(float* d_weights, bool wants_points) {
  if (architecture_.network)
    kernels_->network({features(), {}, d_features(), d_outputs(), max_d_output_.data(), d_weights});
  const Columns d_points = wants_points ? columns(d_points_, architecture_.inputs) : Columns{};
  if (wants_points) d_points_.zeros(d_points_.size());
  for (const EncodingPart& part : std::views::reverse(architecture_.parts)) {
    const EncodingJob job{part, points(), features(), d_points, d_features()};
    if (wants_points || part.is_reduction()) kernels_->encoding_backward(job);
    if (d_weights != nullptr && part.kind == EncodingPart::Kind::grid)
      kernels_->table_backward(job, d_weights + architecture_.matrix_weights() + part.first_weight);
  }
  return d_points;
}

void Model::evaluate_batch(const ModelArrays& arrays, std::int64_t first, std::int64_t count) {
  const int inputs = architecture_.inputs, outputs = architecture_.outputs();
  const auto read = [&](const float* rows, int per_point, float* to, float* greatest = nullptr) {
    kernels_->run(
        ToColumns{rows == nullptr ? nullptr : rows + first * per_point, count, per_point, to, length_, greatest});
  };
  const auto write = [&](const Columns& from, int per_point, float* rows) {
    kernels_->run(
        ToRows{has_tangents_ ? from.tangents : from.values, length_, count, per_point, rows + first * per_point});
  };
  start(count, arrays.tangents != nullptr);
  read(arrays.points, inputs, points().values);
  if (has_tangents_) read(arrays.tangents, inputs, points().tangents);
  if (arrays.outputs != nullptr) write(infer(), outputs, arrays.outputs);
  if (arrays.d_weights == nullptr && arrays.d_points == nullptr) return;
  // Going back through an encoding alone, only a product looks at its features.
  const auto is_product = [](const EncodingPart& part) { return part.kind == EncodingPart::Kind::product; };
  if (architecture_.network || std::ranges::any_of(architecture_.parts, is_product)) encode();
  read(arrays.d_outputs, outputs, d_outputs().values, max_d_output());
  if (has_tangents_) read(nullptr, outputs, d_outputs().tangents);
  const Columns d_points = backward(arrays.d_weights, arrays.d_points != nullptr);
  if (arrays.d_points != nullptr) write(d_points, inputs, arrays.d_points);
}

void Model::evaluate(const ModelArrays& arrays, const std::function<void()>& between_batches) {
  if (arrays.d_weights != nullptr) device_.clear(arrays.d_weights, architecture_.weight_count() * sizeof(float));
  for (std::int64_t first = 0; first < arrays.count; first += kernels_->batch_points()) {
    evaluate_batch(arrays, first, std::min(kernels_->batch_points(), arrays.count - first));
    between_batches();
  }
}

}  // namespace diffdvr
