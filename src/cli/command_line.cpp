#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <limits>
#include <map>

#include "cli/flag_words.hpp"
#include "config/scene_json.hpp"
#include "core/error.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "render/parameters.hpp"
#include "serve/serve.hpp"
#include "workflows/build_info.hpp"
#include "workflows/reconstruction/steps.hpp"

namespace diffdvr {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

/// Every flag that takes a number needs this: CLI11's own checks let NaN through, and it reads an empty word as 0.
CLI::Validator number_in(double least, double most) {
  const std::string range = least == -unbounded ? ""
                            : most == unbounded ? fmt::format("{} or more", least)
                                                : fmt::format("from {} to {}", least, most);
  const auto complaint = [=](const std::string& text) -> std::string {
    const std::optional<double> value = to_number<double>(text);
    if (value && std::isfinite(*value) && *value >= least && *value <= most) return "";
    return fmt::format(R"(found "{}"; expected a finite number{}{})", text, range.empty() ? "" : ", ", range);
  };
  return {complaint, range};
}

Result give_schema(const Options& /*options*/, const Context& /*context*/) { return {scene_schema()}; }

std::string all_parameter_names() {
  std::string names;
  for (const Parameter& parameter : all_parameters()) names += (names.empty() ? "" : ", ") + parameter.name;
  return names;
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", std::string("diffdvr ") + version());
    examples_[""] = "render configs/head.json\n\nSee diffdvr COMMAND --help for a command's flags.";
    app_.require_subcommand(0, 1);
    app_.allow_extras();  // so that they are refused with a suggestion

    add_init();
    add_serve();

    CLI::App* render = command("render", run_render, "Render one image for each view",
                               "render configs/head.json --set camera.yaw=90 -o side.png");
    render->add_option("scenes", options().inputs, "Scene files")->required()->type_name("FILE");
    add_scene_flags(render, "Folder for the results, or an image's name, with %04d for several views");
    add_shard_flag(render);

    CLI::App* sweep = scene_command("entropy-sweep", run_entropy_sweep, "Map the entropy of the views over the sphere",
                                    "entropy-sweep configs/viewpoint.json");
    add_shard_flag(sweep);
    add_strict_flag(scene_command("optimize-camera", run_optimize_camera,
                                  "Find the best view, or the pose that matches a reference",
                                  "optimize-camera configs/viewpoint.json"));
    scene_command("optimize-tf", run_optimize_tf, "Find the transfer function that matches a reference",
                  "optimize-tf configs/transfer_function.json");
    add_volume_format_flag(scene_command("optimize-volume", run_optimize_volume, "Reconstruct a volume from images",
                                         "optimize-volume configs/tomography.json"));
    add_reconstruct();
    add_strict_flag(scene_command("optimize-pose", run_optimize_pose,
                                  "Find the poses of meshes or of bones from images",
                                  "optimize-pose plate.json -o found"));
    scene_command("optimize-mesh", run_optimize_mesh, "Find a mesh's shape and colours from images",
                  "optimize-mesh silhouettes.json -o found");
    CLI::App* optimize = scene_command("optimize", run_optimize, "Refine any of a scene's parameters together",
                                       "optimize configs/refine.json --wrt camera,tf");
    add_wrt_flag(optimize, "What to refine")->required();
    add_volume_format_flag(optimize);

    CLI::App* gradient = scene_command("gradient", run_gradient, "Compute a scene's loss and its derivatives",
                                       "gradient configs/gradient.json --wrt camera,tf --check");
    add_derivative_flags(gradient)->required();
    gradient
        ->add_option("--image-gradient", options().image_gradient,
                     "A .npy of your own loss's derivative by the images, in place of the scene's objective")
        ->type_name("FILE");
    gradient->add_flag("--check", options().check, "Test them against finite differences; exit with 1 if they differ");

    add_compare();

    CLI::App* info =
        command("info", run_info, "Describe a volume, a mesh, or a scene as resolved", "info volumes/head.nii.gz");
    add_input(info, "file", "A volume, a mesh or a scene");
    add_scene_flags(info, "Folder for metrics.json and a scene's presets for ParaView and Slicer; by default none");
    add_volume_flags(info);

    CLI::App* convert =
        command("convert", run_convert, "Write a volume in another format, or the original's settings as a scene",
                "convert volumes/head.nii.gz head.nrrd");
    add_input(convert, "in", "A volume, a folder of slices, a scene, or a settings file");
    add_input(convert, "out", "A .nrrd, .nii, .nii.gz, .vti, .tif, .cvol or .npy; for settings, a .json");
    convert->add_flag("--compress", options().compress, "LZ4 in a .cvol, gzip in a .nrrd, zlib in a .vti");
    add_reading_flags(convert);
    add_compress();

    CLI::App* bench =
        scene_command("bench", run_bench, "Time one pass over a scene's views", "bench configs/turntable.json --json");
    add_derivative_flags(bench);
    bench->add_option("--repeats", options().repeats, "Timed passes")
        ->check(number_in(1, 100000))
        ->capture_default_str();
    bench
        ->add_option_function<int>(
            "--points", [this](int count) { options().points = count; },
            "Time a neural volume's network alone, at so many random points")
        ->check(number_in(1, 1 << 20));

    add_common_flags(command("doctor", run_doctor, "Show versions and devices, and test each device", "doctor"));
    command("schema", give_schema, "Print the JSON Schema of scene files", "schema > scene.schema.json");
  }

  Invocation parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {  // as a footer, newer CLI11 would break the example's line
      const std::string help = app_.help();
      return {.help = fmt::format("{}\n\nExample:\n  diffdvr {}", help.substr(0, help.find_last_not_of('\n') + 1),
                                  examples_[options().command])};
    } catch (const CLI::CallForVersion& request) {
      return {.help = request.what()};
    } catch (const CLI::ParseError& error) {
      throw InputError("{}; see {}", error.what(), help_command());
    }
    refuse_extras();
    if (invocation_.run == nullptr) throw InputError("no command was given; see {}", help_command());
    invocation_.takes_mpi = app_.get_subcommand(options().command)->get_option_no_throw("--mpi") != nullptr;
    words_.apply_to(invocation_);
    return invocation_;
  }

 private:
  Options& options() { return invocation_.options; }

  CLI::App* command(const std::string& name, Workflow run, const std::string& summary, const std::string& example) {
    examples_[name] = example;
    return app_.add_subcommand(name, summary)->preparse_callback([this, name, run](std::size_t /*arguments*/) {
      invocation_.run = run;
      options().command = name;
    });
  }

  CLI::App* scene_command(const std::string& name, Workflow run, const std::string& summary,
                          const std::string& example) {
    CLI::App* added = command(name, run, summary, example);
    add_input(added, "scene", "A scene file");
    add_scene_flags(added, "Folder for the results; default out/<scene>/" + name);
    return added;
  }

  void add_input(CLI::App* to, const std::string& name, const std::string& help) {
    const auto add = [this](const std::string& path) { options().inputs.emplace_back(path); };
    to->add_option_function<std::string>(name, add, help)->required()->type_name("FILE");
  }

  void add_common_flags(CLI::App* to) {
    to->add_option("--threads", invocation_.threads, "Default: the CPUs that this process may use")
        ->check(number_in(1, 4096))
        ->take_last();
    to->add_flag("--json", words_.json, "Print the metrics as JSON on standard output");
    // Not bound to counters, which newer CLI11 would reset for each of the other commands.
    const auto louder = [this](int by) {
      return [this, by](std::int64_t count) { invocation_.verbosity += by * static_cast<int>(count); };
    };
    to->add_flag_function("-q,--quiet", louder(-1), "Log only warnings and errors");
    to->add_flag_function("-v,--verbose", louder(1), "Log more");
  }

  void add_device_flag(CLI::App* to) {
    to->add_option("--device", words_.device, "auto (default), cpu, cuda or cuda:N")->type_name("NAME")->take_last();
  }

  void add_set_flag(CLI::App* to, const std::string& help) {
    to->add_option("--set", options().overrides, help + "; repeatable")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  /// Short for --set volume.array, volume.frame and volume.channel.
  void add_volume_flags(CLI::App* to) {
    to->add_option("--array", words_.array, "Which array, of a file that holds several")->type_name("NAME");
    to->add_option("--frame", words_.frame, "Which time step, from 0")->type_name("N")->check(number_in(0, unbounded));
    to->add_option("--channel", words_.channel, "Which channel, from 0, or magnitude")
        ->type_name("N")
        ->check(CLI::IsMember({"magnitude"}) | number_in(0, unbounded));
  }

  /// For a command that takes a volume without a scene.
  void add_reading_flags(CLI::App* to) {
    add_volume_flags(to);
    add_set_flag(to, "Say what the file does not, as in volume.size=[64,64,32] or volume.spacing=[1,1,2]");
    add_common_flags(to);
  }

  void add_scene_flags(CLI::App* to, const std::string& output_help) {
    to->add_option("-o,--output", options().output, output_help)->type_name("PATH")->take_last();
    add_set_flag(to, "Change a key of the scene, as in render.width=1024");
    add_device_flag(to);
    to->add_option("--format", words_.formats,
                   "Formats of the images that it writes: png, jpg, tif, exr, npy; for render also mp4")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("LIST");
    if (to->get_name() != "info") {
      to->add_flag("--resume", options().resume,
                   "Go on from what the output folder holds, or start if it holds nothing");
      to->add_flag("--mpi", invocation_.mpi, "Share the work among the ranks of mpirun or srun");
      to->add_option_function<std::string>(
            "--memory", [this](const std::string& text) { words_.memory = text; },
            "The most to take of the device's, as in 8G; a larger volume goes in bricks")
          ->type_name("SIZE")
          ->take_last();
    }
    add_common_flags(to);
  }

  void add_shard_flag(CLI::App* to) {
    const auto set = [this](const std::string& text) { options().shard = parse_shard(text); };
    to->add_option_function<std::string>("--shard", set, "Do only the I-th of N parts, from 0")->type_name("I/N");
  }

  void add_reconstruct() {
    CLI::App* to = command("reconstruct", run_reconstruct, "Reconstruct a circular scan by filtered back-projection",
                           "reconstruct scan.json --rows 100:110");
    add_input(to, "scene", "A scene file");
    add_scene_flags(to, "Folder for the results, a volume file, or a TIFF for each slice with %04d");
    add_volume_format_flag(to);
    add_shard_flag(to);
    const auto set_rows = [this](const std::string& text) { options().reconstruction.rows = parse_rows(text); };
    const auto set_axis = [this](const std::string& text) {
      options().reconstruction.axis_columns = parse_axis_columns(text);
    };
    to->add_option_function<std::string>("--rows", set_rows, "Only the slices in the detector's rows from A up to B")
        ->type_name("A:B");
    to->add_option_function<std::string>("--axis", set_axis,
                                         "One slice for each column of the axis from A up to B, on one page")
        ->type_name("A:B:STEP");
  }

  void add_strict_flag(CLI::App* to) {
    to->add_flag("--strict", options().strict, "Exit with 1 if the result matches the X-rays poorly");
  }

  void add_init() {
    CLI::App* to =
        command("init", run_init, "Write a scene for a volume, a mesh or a CT scan", "init volumes/head.nii.gz");
    to->add_option("volume", options().inputs,
                   "A volume's file or folder, a mesh, or a scan's file; further volumes become layers")
        ->required()
        ->type_name("FILE");
    to->add_option("-o,--output", options().output, "The scene's file; default <the volume's name>.json")
        ->type_name("PATH")
        ->take_last();
    to->add_flag("--force", options().force, "Replace that file if it exists");
    add_reading_flags(to);
  }

  void add_serve() {
    CLI::App* to = command("serve", run_serve, "Edit a scene in the browser", "serve configs/head.json");
    ServeOptions& serve = options().serve;
    to->add_option("scene", options().inputs, "A scene file; or volumes, or a mesh, as for init")
        ->required()
        ->type_name("FILE");
    to->add_option_function<int>(
          "--port", [&](int port) { serve.port = port; }, "0 picks a free one; default 8370, if that is free")
        ->check(number_in(0, 65535));
    to->add_option("--host", serve.host, "The address to listen on")->type_name("ADDRESS")->capture_default_str();
    to->add_option("--root", serve.root, "The page may name any file below this folder; default the scene's")
        ->type_name("PATH");
    to->add_option("-o,--output", options().output, "Folder for the optimizers' results; default out/<scene>/serve")
        ->type_name("PATH");
    add_set_flag(to, "Change a key of the scene, as an edit that is not saved yet");
    add_device_flag(to);
    add_volume_flags(to);
    add_common_flags(to);
  }

  void add_compress() {
    CLI::App* to = command("compress", run_compress, "Fit a small network to a volume, which renders in its place",
                           "compress volumes/head.nii.gz -o head.safetensors --ratio 30");
    CompressOptions& compression = options().compression;
    add_input(to, "volume", "A volume's file or folder");
    to->add_option("-o,--output", options().output, "The .safetensors file")
        ->required()
        ->type_name("FILE")
        ->take_last();
    to->add_option("--ratio", compression.ratio, "The file is at least so many times smaller than the voxels")
        ->check(number_in(0.01, unbounded))
        ->capture_default_str();
    to->add_option("--config", compression.config, "A tiny-cuda-nn config; by default one is chosen")
        ->type_name("FILE");
    to->add_option_function<int>(
          "--iterations", [&](int count) { compression.iterations = count; }, "Steps of training")
        ->check(number_in(1, 1e7));
    add_device_flag(to);
    add_reading_flags(to);
  }

  void add_compare() {
    CLI::App* to = command("compare", run_compare, "Compare two images, or two folders of them",
                           "compare out baseline --junit report.xml -o differences");
    CompareOptions& compare = options().compare;
    add_input(to, "new", "An image or a folder");
    add_input(to, "baseline", "What it should be like");
    to->add_option("--tolerance", compare.tolerance, "A pixel differs if a channel is off by more")
        ->check(number_in(0, unbounded))
        ->capture_default_str();
    to->add_option("--allowed-percent", compare.allowed_percent, "Of the pixels that may differ")
        ->check(number_in(0, 100))
        ->capture_default_str();
    to->add_option_function<double>(
          "--min-psnr", [&](double value) { compare.min_psnr = value; }, "Fail below this many dB")
        ->check(number_in(-unbounded, unbounded));
    to->add_option_function<double>(
          "--min-ssim", [&](double value) { compare.min_ssim = value; }, "Fail below this SSIM")
        ->check(number_in(-1, 1));
    to->add_option("--junit", compare.junit, "Write a JUnit report for CI")->type_name("FILE");
    to->add_flag("--update", compare.update, "Copy failing and new images to the baseline");
    to->add_option("-o,--output", options().output, "Folder for difference images, report.html and metrics.json")
        ->type_name("PATH");
    add_common_flags(to);
  }

  CLI::Option* add_derivative_flags(CLI::App* to) {
    to->add_option("--mode", words_.mode, "adjoint (default), or forward, which takes a pass for each number")
        ->type_name("NAME");
    return add_wrt_flag(to, "Take derivatives by");
  }

  CLI::Option* add_wrt_flag(CLI::App* to, const std::string& help) {
    return to->add_option("--wrt", words_.unknowns, help + ": " + all_parameter_names())
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("LIST");
  }

  void add_volume_format_flag(CLI::App* to) {
    to->add_option("--volume-format", options().volume_formats,
                   "Also write the volume, in physical values and in place, as: nrrd, nii, nii.gz, vti, tif, cvol")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("LIST");
  }

  std::string help_command() {
    return options().command.empty() ? "diffdvr --help" : "diffdvr " + options().command + " --help";
  }

  void refuse_extras() {
    std::vector<std::string> extras = app_.remaining();
    const bool before_command = !extras.empty() && !options().command.empty();
    if (extras.empty()) extras = app_.remaining(true);
    std::erase(extras, "--");
    if (extras.empty()) return;
    if (before_command)
      throw InputError(R"(found "{}" before the command; put "{}" first)", extras[0], options().command);

    std::vector<std::string> known;
    if (options().command.empty()) {
      for (const CLI::App* each : app_.get_subcommands({})) known.push_back(each->get_name());
    } else {
      for (const CLI::Option* each : app_.get_subcommand(options().command)->get_options()) {
        if (each->nonpositional()) known.push_back(each->get_name());
      }
    }
    const auto meant = closest(extras[0].substr(0, extras[0].find('=')), known);
    throw InputError(R"(unknown {} "{}"; {})", options().command.empty() ? "command" : "argument", extras[0],
                     meant ? fmt::format(R"(did you mean "{}"?)", *meant) : "see " + help_command());
  }

  CLI::App app_{"Differentiable direct volume rendering.", "diffdvr"};
  Invocation invocation_;
  FlagWords words_;
  std::map<std::string, std::string> examples_;  ///< by command
};

}  // namespace

Invocation parse_command_line(int argc, const char* const* argv) { return Parser().parse(argc, argv); }

}  // namespace diffdvr
