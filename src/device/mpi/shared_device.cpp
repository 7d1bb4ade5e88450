#include "device/mpi/shared_device.hpp"

#include "core/error.hpp"

namespace diffdvr {
namespace {

struct Output {
  void* place;
  std::size_t bytes;
};

/// One rank writes each pixel. The others hold zeros there, so the sum of the bits is the pixel.
template <class Job, class Pixel>
Output per_pixel(const Job& job, Pixel* place) {
  static_assert(sizeof(Pixel) % sizeof(std::int64_t) == 0);
  return {place, sizeof(Pixel) * job.view_count * job.width * job.height};
}

template <class Number>
Output output_of(const RenderJob<Number>& job) {
  return per_pixel(job, job.pixels);
}

Output output_of(const RayAdjointJob& job) { return per_pixel(job, job.d_rays); }

Output output_of(const IntegerSums& sums) { return {sums.counts, sizeof(std::int64_t) * sums.size}; }
Output output_of(const TransferAdjointJob& job) { return output_of(job.sums); }
Output output_of(const FieldAdjointJob& job) { return output_of(job.sums); }

template <class Job>
Output image_beside(const Job& /*job*/) {
  return {};
}

Output image_beside(const RayAdjointJob& job) { return job.is_of_depth ? per_pixel(job, job.pixels) : Output(); }

bool sums_floats(const RayTask& task) {
  const auto* field = std::get_if<FieldAdjointJob>(&task);
  const auto* rays = std::get_if<RayAdjointJob>(&task);
  return (field != nullptr && field->d_weights != nullptr) || (rays != nullptr && rays->pose_sums.is_wanted());
}

}  // namespace

SharedDevice::SharedDevice(Device& own, const Communicator& communicator)
    : ForwardingDevice(own), link_(own, communicator) {
  const auto model = static_cast<std::int64_t>(std::hash<std::string>()(own.traits().model) >> 32);
  if (communicator.sum(communicator.sum(model) == model * communicator.size() ? 0 : 1) > 0) {
    throw MachineError(
        "--mpi: the ranks have different devices (rank {} has {}); give them one GPU model, or CPUs with "
        "one instruction set",
        communicator.rank(), own.traits().name);
  }
}

void SharedDevice::march(const FieldKernels& field, const RayTask& task) {
  // A sum of floats would depend on how its terms are shared out, so every rank takes them all.
  if (sums_floats(task)) return ForwardingDevice::march(field, task);
  const auto run_share = [&](auto job) {
    if (job.march.brick.whole_depth > 0) return ForwardingDevice::march(field, task);
    job.share = {link_.ranks().rank(), link_.ranks().size()};
    const Output output = output_of(job);
    if constexpr (!requires { job.sums; }) clear(output.place, output.bytes);  // sums are zero already
    const Output image = image_beside(job);
    if (image.bytes > 0) clear(image.place, image.bytes);
    ForwardingDevice::march(field, job);
    for (const auto& [place, bytes] : {output, image}) {
      if (bytes > 0) link_.sum(static_cast<std::int64_t*>(place), bytes / sizeof(std::int64_t));
    }
  };
  std::visit(run_share, task);
}

}  // namespace diffdvr
