#include "neural/files/safetensors.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/json/json_text.hpp"
#include "io/stream/half_source.hpp"
#include "io/stream/view_source.hpp"
#include "io/volume/reading/voxels.hpp"

namespace diffdvr {
namespace {

constexpr std::size_t length_bytes = 8, max_header_bytes = 16 << 20;

std::vector<std::int64_t> counts_of(const Json& entry, const char* key) {
  const auto is_count = [](const Json& each) { return each.is_number_unsigned() && each <= std::int64_t{1} << 60; };
  if (!entry.contains(key) || !entry[key].is_array() || !std::all_of(entry[key].begin(), entry[key].end(), is_count))
    throw InputError("damaged: its {} is no list of whole numbers", key);
  return entry[key];
}

Tensor tensor_of(const Json& entry, std::string_view data) {
  const std::vector<std::int64_t> ends = counts_of(entry, "data_offsets");
  if (ends.size() != 2 || ends[0] > ends[1]) throw InputError("damaged: its data_offsets are {}", ends);
  if (ends[1] > std::ssize(data))
    throw InputError("truncated: it ends at byte {} of the data, and the file has {}", ends[1], data.size());
  if (!entry.value("dtype", Json()).is_string()) throw InputError("damaged: it has no dtype");
  return {entry["dtype"], counts_of(entry, "shape"), data.substr(ends[0], ends[1] - ends[0])};
}

}  // namespace

Array<float> Tensor::floats() const {
  if (type != "F16" && type != "F32" && type != "F64")
    throw InputError("it holds numbers of the type {:?}; expected F16, F32 or F64", type);
  const bool is_half = type == "F16", is_double = type == "F64";
  double count = 1;
  for (const std::int64_t side : shape) count *= static_cast<double>(side);
  if (count * (is_half ? 2 : is_double ? 8 : 4) != static_cast<double>(bytes.size()))
    throw InputError("damaged: it has {} bytes for {} numbers of {}", bytes.size(), count, type);
  if (count == 0) return {};
  ViewSource source(bytes);
  HalfSource halves(source, std::endian::little);
  const VoxelLayout layout{.size = {static_cast<std::int64_t>(count), 1, 1},
                           .type = is_double ? ScalarType::f64 : ScalarType::f32,
                           .endian = is_half ? std::endian::native : std::endian::little};
  return is_half ? read_floats(halves, layout) : read_floats(source, layout);
}

Safetensors parse_safetensors(std::string_view content) {
  if (content.size() <= length_bytes || content[length_bytes] != '{')
    throw InputError("it is no safetensors file, which starts with a length and a JSON header");
  const auto length = ViewSource(content).read_number<std::uint64_t>();
  content.remove_prefix(length_bytes);
  if (length > max_header_bytes) throw InputError("its header has {} bytes, and the limit is 16 MiB", length);
  if (length > content.size())
    throw InputError("truncated: its header has {} bytes, of which {} are there", length, content.size());
  const Json header = parse_json(content.substr(0, length), "its header");
  Safetensors file;
  for (const auto& item : header.items()) {
    if (item.key() != "__metadata__") {
      file.tensors[item.key()] = within(fmt::format("the tensor {}", shown(item.key())),
                                        [&] { return tensor_of(item.value(), content.substr(length)); });
      continue;
    }
    for (const auto& entry : item.value().items()) {
      if (entry.value().is_string()) file.metadata[entry.key()] = entry.value();
    }
  }
  return file;
}

std::string safetensors_header(const Safetensors& file) {
  Json header{{"__metadata__", file.metadata}};
  std::size_t end = 0;
  for (const auto& [name, tensor] : file.tensors) {
    header[name] = {
        {"dtype", tensor.type}, {"shape", tensor.shape}, {"data_offsets", {end, end + tensor.bytes.size()}}};
    end += tensor.bytes.size();
  }
  std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.resize((text.size() + length_bytes - 1) / length_bytes * length_bytes, ' ');
  std::string length;
  for (std::size_t i = 0; i < length_bytes; ++i) length += static_cast<char>(text.size() >> (8 * i));
  return length + text;
}

}  // namespace diffdvr
