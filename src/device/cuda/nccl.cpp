#include "device/cuda/nccl.hpp"

#include <array>
#include <set>

#include "core/error.hpp"
#include "core/module.hpp"
#include "device/cuda/cuda_memory.hpp"
#include "device/devices.hpp"

namespace diffdvr {
namespace {

/// The few functions that are used, as NCCL has had them since 2.7. So the build needs none of its files.
struct Nccl {
  using Id = std::array<std::byte, 128>;
  using Send = int(void* place, std::size_t count, int type, int rank, void* team, cudaStream_t stream);
  static constexpr int int8 = 0, int64 = 4, add = 0;

  template <class Function, class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const int status = library.function<Function>(name)(arguments...); status != 0) {
      throw MachineError("NCCL failed in {}: {}; NCCL_DEBUG=WARN tells more", name,
                         library.function<const char*(int)>("ncclGetErrorString")(status));
    }
  }

  int version() const {
    int code = 0;
    call<int(int*)>("ncclGetVersion", &code);
    return code;
  }

  Module library = Module::of_system("libnccl.so.2");
};

class NcclLink final : public DirectLink {
 public:
  NcclLink(const Communicator& ranks, int gpu_index, const cudaStream_t& stream)
      : gpu_index_(gpu_index), stream_(stream) {
    Nccl::Id id{};
    if (ranks.leads()) nccl_.call<int(Nccl::Id*)>("ncclGetUniqueId", &id);
    ranks.merge(id);
    nccl_.call<int(void**, int, Nccl::Id, int)>("ncclCommInitRank", &team_, ranks.size(), id, ranks.rank());
  }

  /// A rank that has failed must not wait for the others.
  ~NcclLink() override {
    if (std::uncaught_exceptions() == 0) cudaStreamSynchronize(stream_);
    end_(team_);
  }

  void sum(std::int64_t* values, std::size_t count) override {
    cuda::check(cudaSetDevice(gpu_index_));
    nccl_.call<int(const void*, void*, std::size_t, int, int, void*, cudaStream_t)>(
        "ncclAllReduce", values, values, count, Nccl::int64, Nccl::add, team_, stream_);
  }

  void exchange(const Messages& messages) override {
    cuda::check(cudaSetDevice(gpu_index_));
    nccl_.call<int()>("ncclGroupStart");
    for (const auto& [rank, place, bytes] : messages.out)
      nccl_.call<Nccl::Send>("ncclSend", place, bytes, Nccl::int8, rank, team_, stream_);
    for (const auto& [rank, place, bytes] : messages.in)
      nccl_.call<Nccl::Send>("ncclRecv", place, bytes, Nccl::int8, rank, team_, stream_);
    nccl_.call<int()>("ncclGroupEnd");
  }

 private:
  Nccl nccl_;
  int (*end_)(void*) = nccl_.library.function<int(void*)>("ncclCommAbort");
  int gpu_index_;
  const cudaStream_t& stream_;
  void* team_ = nullptr;
};

bool has_nccl() {
  try {
    return !nccl_version().empty();
  } catch (const MachineError&) {
    return false;
  }
}

}  // namespace

std::string nccl_version() {
  const int code = Nccl().version();
  if (code < 20900) throw MachineError("this NCCL is older than 2.9");
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

std::unique_ptr<DirectLink> cuda::open_nccl(const Communicator& ranks, const cudaDeviceProp& gpu, int gpu_index,
                                            const cudaStream_t& stream) {
  const std::size_t name = std::hash<std::string_view>()({gpu.uuid.bytes, sizeof gpu.uuid.bytes});
  const std::vector<double> names = ranks.all(static_cast<double>(name >> 11));  // as much as a double holds
  if (std::set(names.begin(), names.end()).size() < names.size()) return nullptr;
  if (ranks.sum(has_nccl() ? 0 : 1) > 0) return nullptr;
  return std::make_unique<NcclLink>(ranks, gpu_index, stream);
}

}  // namespace diffdvr
