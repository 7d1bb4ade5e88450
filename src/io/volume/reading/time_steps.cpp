#include "io/volume/reading/time_steps.hpp"

#include <cstring>

#include "core/error.hpp"
#include "core/memory.hpp"

namespace diffdvr {
namespace {

struct StreamPlace {
  std::unique_ptr<Decoder> stream;
  double offset = 0;
  bool is_checked = false;
  std::optional<InputError> damage;  ///< that spoils every step
};

/// Only a stream that was read to its end vouches for any of its bytes.
void check_to_the_end(Decoder& stream, StreamPlace& place) {
  try {
    stream.finish();
  } catch (const InputError& error) {
    place.damage = error;
    throw;
  }
  place.is_checked = true;
}

}  // namespace

Volume read_stream_part(const VolumeFile& file, const StreamPart& part,
                        const std::function<std::unique_ptr<Decoder>()>& open,
                        const std::function<Volume(ByteSource&)>& read) {
  const auto place = kept_for<StreamPlace>(file);
  if (place->damage) throw InputError(*place->damage);
  // Taken out, so that a read which fails leaves no stream at an unknown place.
  std::unique_ptr<Decoder> stream = std::move(place->stream);
  if (!stream || place->offset > part.offset) {
    stream = open();
    place->offset = 0;
  }
  const double gap = part.offset - place->offset;
  stream->require(gap + part.bytes, part.description);
  stream->skip(static_cast<std::uint64_t>(gap));
  Volume volume = read(*stream);
  if (place->is_checked) {
    place->stream = std::move(stream);
    place->offset = part.offset + part.bytes;
  } else {
    check_to_the_end(*stream, *place);
  }
  return volume;
}

void StepBatch::read(std::span<std::byte> bytes, std::int64_t frame, std::int64_t end, std::size_t run,
                     const Load& load) {
  if (frame < first_ || frame >= first_ + count_) {
    steps_ = Array<std::byte>();
    count_ = 0;
    const double room = available_memory() / 8 / static_cast<double>(bytes.size());
    const auto count = static_cast<std::int64_t>(std::min(room, static_cast<double>(end - frame)));
    if (count <= 1) return load(frame, 1, bytes);
    steps_.resize(count * bytes.size());
    load(frame, count, steps_);
    first_ = frame;
    count_ = count;
  }
  for (std::size_t i = 0; i < bytes.size() / run; ++i)
    std::memcpy(&bytes[i * run], &steps_[(i * count_ + frame - first_) * run], run);
}

}  // namespace diffdvr
