#include "render/pose/pose_adjoint.hpp"

#include "kernels/pose/task.hpp"

namespace diffdvr {

void PoseAdjoint::start(const Wrt& wrt) {
  d_rows_.assign(wrt.contains("bones") ? 12 * pose_.view().skinning.bones : 0, 0);
  d_skinning_ = wrt.contains("skinning") ? std::make_shared<Buffer<float>>(device_) : nullptr;
  if (d_skinning_) d_skinning_->zeros(pose_.skinning().size());
}

void PoseAdjoint::add(std::int64_t slots, const float* unit, double factor,
                      const std::function<void(const PoseSums&)>& work) {
  const int bones = pose_.view().skinning.bones;
  const PoseSums first{d_rows_.empty() ? nullptr : slots_.zeros(slots * 3 * bones), slots, nullptr,
                       d_skinning_ ? greatest_.zeros(1) : nullptr};
  work(first);
  if (d_skinning_) {
    const PoseSums second{nullptr, slots, counts_.zeros(d_skinning_->size()), first.greatest};
    work(second);
    device_.pose(CollectSkinning{second, std::ssize(*d_skinning_), unit, factor, d_skinning_->data()});
  }
  if (d_rows_.empty()) return;
  device_.pose(BoneTotals{first, bones, unit, totals_.resize(d_rows_.size())});
  std::ranges::transform(totals_.download(), d_rows_, d_rows_.begin(),
                         [&](double term, double sum) { return sum + factor * term; });
}

Blocks PoseAdjoint::finish() {
  Blocks gradients;
  if (!d_rows_.empty())
    gradients["bones"] = {pose_.bones().shape, pose_.skeleton().gradient(pose_.bones().numbers, d_rows_)};
  if (d_skinning_) gradients["skinning"] = {.shape = pose_.skinning().shape, .on_device = std::move(d_skinning_)};
  return gradients;
}

}  // namespace diffdvr
