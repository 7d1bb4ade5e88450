#include "neural/files/weights_file.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/stream/file.hpp"
#include "io/volume/npy/npy.hpp"
#include "neural/files/neural_file.hpp"
#include "neural/files/safetensors.hpp"

namespace diffdvr {
namespace {

/// Keeps two of a snapshot's own keys, and no tree: a damaged file may nest without end.
class Snapshot final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit Snapshot(const std::string& content) {
    if (!nlohmann::json::sax_parse(content, this, nlohmann::json::input_format_t::msgpack))
      throw InputError("it is truncated, or no MessagePack");
  }

  Array<float> weights() const {
    if (bytes_.empty()) throw InputError(R"(it has no "params_binary", as a snapshot of tiny-cuda-nn's Trainer does)");
    if (type_ != "__half" && type_ != "float")
      throw InputError(R"(params_type: found {:?}; expected "__half" or "float")", type_);
    const bool is_half = type_ == "__half";
    return Tensor{is_half ? "F16" : "F32",
                  {std::ssize(bytes_) / (is_half ? 2 : 4)},
                  {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}}
        .floats();
  }

  bool key(string_t& name) override {
    key_ = depth_ == 1 ? name : "";
    return true;
  }
  bool string(string_t& text) override {
    if (key_ == "params_type") type_ = text;
    return true;
  }
  bool binary(binary_t& bytes) override {
    if (key_ == "params_binary") bytes_ = std::move(bytes);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return ++depth_ <= max_depth; }
  bool end_object() override { return --depth_ >= 0; }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_array() override { return end_object(); }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool parse_error(std::size_t /*byte*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  static constexpr int max_depth = 64;

  int depth_ = 0;
  std::string key_, type_ = "__half";
  std::vector<std::uint8_t> bytes_;
};

/// A PyTorch module that holds the model gives its weights a name such as "encoder.params".
Array<float> flat_tensor(const Safetensors& file) {
  std::vector<std::string> names, candidates;
  for (const auto& [name, tensor] : file.tensors) {
    names.push_back(name);
    const bool is_named_so = name == "params" || name.ends_with(".params");
    if (file.tensors.size() == 1 || (is_named_so && !tensor.bytes.empty())) candidates.push_back(name);
  }
  if (candidates.size() == 1) return file.tensors.at(candidates[0]).floats();
  names.resize(std::min<std::size_t>(names.size(), 8));
  throw InputError(R"(it has {} tensors, such as {}; expected one, or one that is called "params")",
                   file.tensors.size(), names);
}

}  // namespace

Array<float> read_weights(const std::filesystem::path& path) {
  const std::string ending = ending_of(path);
  if (ending == ".npy") return read_npy_array(path).values;
  if (ending == ".msgpack") return Snapshot(read_file(path)).weights();
  if (ending != ".safetensors") throw InputError("the name should end in .npy, .safetensors or .msgpack");
  const std::string content = read_file(path);
  const Safetensors file = parse_safetensors(content);
  return is_neural_volume(file) ? neural_volume_of(file).network->weights : flat_tensor(file);
}

}  // namespace diffdvr
