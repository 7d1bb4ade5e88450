#include "optimize/unknowns/refined.hpp"

#include <map>

#include "optimize/unknowns/bones.hpp"
#include "optimize/unknowns/cameras.hpp"
#include "optimize/unknowns/meshes.hpp"
#include "optimize/unknowns/transfer.hpp"
#include "optimize/unknowns/weights.hpp"

namespace diffdvr {
namespace {

/// Its logarithm, within a factor of 4 of where it starts.
class StepUnknown final : public Unknown {
 public:
  explicit StepUnknown(double step) : log_step_{std::log(step), 1, std::log(step / 4), std::log(step * 4)} {}

  std::string name() const override { return "step"; }
  void apply(Update& update) const override { update.parameters[name()] = {{1}, {step()}}; }
  void descend(const Update& /*update*/, const Gradients& gradients, double /*loss*/, const Tick& tick) override {
    log_step_.descend(gradients.blocks.at(name()).numbers[0] * step(), tick);
  }
  void exchange(Archive& archive) override { log_step_.exchange(archive); }
  void write_to(Scene& scene, std::span<View> /*views*/) const override { scene.render.step = step(); }

 private:
  double step() const { return std::max(std::exp(log_step_.value), min_step); }

  Variable log_step_;
};

std::unique_ptr<Unknown> cameras(const Fit& fit, const Scene& marched) {
  if (marched.filter == Filter::nearest)
    throw InputError(R"(volume.filter: under "nearest" the derivative by a camera misses the voxels; use "trilinear")");
  return std::make_unique<CamerasUnknown>(fit.views, GridFrame(marched.volume->index_to_world, marched.volume->size),
                                          fit.settings);
}

std::unique_ptr<Unknown> step(const Fit& /*fit*/, const Scene& marched) {
  return std::make_unique<StepUnknown>(marched.render.step);
}

std::unique_ptr<Unknown> transfer_function(const Fit& fit, const Scene& marched) {
  return std::make_unique<TransferUnknown>(marched, fit.objective.weights);
}

std::unique_ptr<Unknown> volume(const Fit& fit, const Scene& marched) {
  require_room_for_volume(fit.device, marched.volume->size, marched.volume->channels,
                          split_of(*marched.volume).ranks().size());
  return std::make_unique<VolumeUnknown>(fit, std::make_shared<ReferenceStatistics>(fit), marched, fit.views);
}

std::unique_ptr<Unknown> weights(const Fit& fit, const Scene& marched) {
  return std::make_unique<WeightsUnknown>(fit.device, *marched.volume->network);
}

std::unique_ptr<Unknown> poses(const Fit& fit, const Scene& /*marched*/) { return std::make_unique<PosesUnknown>(fit); }

std::unique_ptr<Unknown> vertices(const Fit& fit, const Scene& marched) {
  return std::make_unique<VerticesUnknown>(fit.device, marched.meshes, fit.objective.weights);
}

std::unique_ptr<Unknown> colors(const Fit& fit, const Scene& marched) {
  return std::make_unique<ColorsUnknown>(fit.device, marched.meshes);
}

std::unique_ptr<Unknown> bones(const Fit& fit, const Scene& marched) {
  return std::make_unique<BonesUnknown>(marched, fit.settings);
}

}  // namespace

std::unique_ptr<Unknown> refined_unknown(const std::string& name, const Fit& fit, const Scene& marched) {
  struct Kind {
    std::unique_ptr<Unknown> (*make)(const Fit&, const Scene&);
    double rate_share;
  };
  const std::map<std::string, Kind> kinds{
      {"camera", {cameras, 0.5}},    {"step", {step, 1}},          {"tf", {transfer_function, 1}},
      {"volume", {volume, 0.5}},     {"weights", {weights, 0.05}}, {"poses", {poses, 0.25}},
      {"vertices", {vertices, 0.5}}, {"colors", {colors, 2}},      {"bones", {bones, 1}}};
  if (!kinds.contains(name)) throw InputError("--wrt: only the library optimizes {}", name);
  std::unique_ptr<Unknown> unknown = kinds.at(name).make(fit, marched);
  unknown->rate_share = kinds.at(name).rate_share;
  return unknown;
}

}  // namespace diffdvr
