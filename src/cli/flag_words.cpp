#include "cli/flag_words.hpp"

#include <map>
#include <set>

#include "cli/printing.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "render/parameters.hpp"
#include "workflows/series/video_writer.hpp"

namespace diffdvr {
namespace {

void parse_derivatives(const FlagWords& words, Options& options) {
  for (const std::string& name : words.unknowns)
    options.wrt.insert(within("--wrt", [&] { return parameter_named(lower(name)).name; }));
  if (lower(words.mode) == "adjoint") return;
  if (lower(words.mode) != "forward")
    throw InputError(R"(--mode: found "{}"; expected adjoint or forward)", words.mode);
  for (const std::string& name : options.wrt) {
    if (!parameter_named(name).is_few)
      throw InputError("--mode forward would take a pass for each number of the {0}; use --mode adjoint with --wrt {0}",
                       name);
  }
  options.mode = Differentiation::forward;
}

void choose_printer(bool is_json, Invocation& invocation) {
  const std::string& command = invocation.options.command;
  const std::map<std::string, decltype(Invocation::print)> printers{{"info", print_info},
                                                                    {"bench", print_bench},
                                                                    {"doctor", print_doctor},
                                                                    {"schema", print_json},
                                                                    {"serve", print_link}};
  if (printers.contains(command)) invocation.print = printers.at(command);
  if (is_json) invocation.print = command == "serve" ? print_json_line : print_json;
}

void parse_formats(const FlagWords& words, Options& options) {
  std::set<ImageFormat> formats;
  for (const std::string& name : words.formats) {
    const auto format = image_format(name);
    if (lower(name) == "mp4" && options.command == "render") {
      options.output = video_path(options);
      continue;
    }
    if (!format)
      throw InputError(R"(--format: found "{}"; expected png, jpg, tif, exr or npy, or for render mp4)", name);
    formats.insert(*format);
  }
  options.formats.assign(formats.begin(), formats.end());
}

}  // namespace

void FlagWords::apply_to(Invocation& invocation) const {
  Options& options = invocation.options;
  options.device = parse_device(device);
  if (memory) options.device.memory = within("--memory", [&] { return parse_bytes(*memory); });
  if (!array.empty()) options.overrides.push_back(fmt::format("volume.array={:?}", array));
  if (!frame.empty()) options.overrides.push_back("volume.frame=" + frame);
  if (!channel.empty()) options.overrides.push_back("volume.channel=" + channel);
  choose_printer(json, invocation);
  parse_formats(*this, options);
  parse_derivatives(*this, options);
}

}  // namespace diffdvr
