// Reads one time step after another of a file without unpacking the file for each, through `VolumeFile::cache`.
#pragma once

#include <functional>
#include <memory>

#include "io/stream/decoder.hpp"
#include "io/volume/reading/voxels.hpp"
#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// The T that the last time step of this series has left, or else a new one.
template <class T>
std::shared_ptr<T> kept_for(const VolumeFile& file) {
  const auto make = [] { return std::make_shared<T>(); };
  return file.cache ? file.cache->get(make) : make();
}

/// One of the time steps that follow each other in a stream.
struct StreamPart {
  double offset = 0, bytes = 0;
  std::string description;
};

/// Has `read` take exactly that part of the stream that `open` gives. The first step of a series reads the stream to
/// its end, so that none is used before the checksum has been seen. Later ones go on from the one before.
Volume read_stream_part(const VolumeFile& file, const StreamPart& part,
                        const std::function<std::unique_ptr<Decoder>()>& open,
                        const std::function<Volume(ByteSource&)>& read);

/// For time steps that can only be unpacked together: holds as many as an eighth of the free memory allows.
class StepBatch {
 public:
  /// Fills the bytes with `count` steps from `first` on, which take turns every `run` bytes.
  using Load = std::function<void(std::int64_t first, std::int64_t count, std::span<std::byte>)>;

  /// Fills `bytes` with the step `frame`. Those up to `end` are unpacked along with it, and so are worth keeping.
  void read(std::span<std::byte> bytes, std::int64_t frame, std::int64_t end, std::size_t run, const Load& load);

 private:
  Array<std::byte> steps_;
  std::int64_t first_ = 0, count_ = 0;
};

}  // namespace diffdvr
