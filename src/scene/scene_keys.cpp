// Every key of a scene. The parser, its messages, the writer, the schema and docs/scene.md all follow from this table,
// and from its parts in view_keys.cpp and reference_keys.cpp.
#include "scene/scene_keys.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"

namespace diffdvr::keys {
namespace {

constexpr Bounds frame_number{.least = 0, .most = 1e9};
constexpr Bounds volume_side{.least = 2, .most = 1e9};
constexpr Bounds intensity{.least = 0, .most = 16, .advice = "1 is full intensity, so divide 8-bit values by 255"};

Value color(Vec3d& rgb) { return triple("[red, green, blue]", intensity)(rgb); }

Value range(Range& ends) {
  Value value = row("[low, high]", {number()(ends.low), number()(ends.high)});
  value.finish = [&ends] {
    if (ends.low >= ends.high) throw InputError("low must be below high, found [{}, {}]", ends.low, ends.high);
  };
  return value;
}

Value box_keys(Box& box) {
  return {Section{{
      key("min", box.min, triple(), "The first node.").required(),
      key("size", box.size, triple("[x, y, z]", positive, true), "From the first node to the last.").required(),
  }}};
}

Value file_path(VolumeFile& file) { return path(file.path); }
Value file_frame(VolumeFile& file) { return number(frame_number)(present(file.frame)); }
Value file_array(VolumeFile& file) { return text(file.array); }
Value raw_offset(VolumeFile& file) { return number({.least = 0, .most = 1e15})(present(file.raw).offset); }

Value raw_type(VolumeFile& file) {
  return choice({"u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64"})(present(file.raw).type);
}

Value raw_endian(VolumeFile& file) {
  std::endian& endian = present(file.raw).endian;
  return {Choice{{"little", "big"}, endian == std::endian::big ? 1U : 0U, [&endian](std::size_t index) {
                   endian = index == 1 ? std::endian::big : std::endian::little;
                 }}};
}

void normalize_directions(std::array<Vec3d, 3>& rows) {
  constexpr double least_volume = 1e-6;
  if (std::abs(Affine{rows}.determinant()) <= least_volume * norm(rows[0]) * norm(rows[1]) * norm(rows[2])) {
    throw InputError("the three rows lie in one plane; give the direction of each index axis, x first");
  }
  constexpr double rounding = 1e-14;  // unit rows stay as they are, so that a saved scene gives the same bits
  for (Vec3d& row : rows) {
    if (std::abs(norm(row) - 1) > rounding) row = row / norm(row);
  }
}

Value directions(std::array<Vec3d, 3>& rows) { return checked(matrix, normalize_directions)(rows); }

void require_direction(const Vec3d& vector) {
  if (norm(vector) == 0) throw InputError("found [0, 0, 0]; expected a direction");
}

Value direction(Vec3d& vector) { return checked(triple(), require_direction)(vector); }

Value clip_keys(ClipPlane& plane) {
  return {Section{{
      key("point", plane.point, triple(), "Any point of the plane, in the world.").required(),
      key("normal", plane.normal, direction, "Toward the side that is cut away.").required(),
  }}};
}

void finish_volume(VolumeSettings& volume) {
  if (volume.file && volume.synthetic) throw InputError(R"(it has both "file" and "synthetic"; keep one)");
  if (volume.synthetic && !volume.size) volume.size = Size3{128, 128, 128};
  if (!volume.file || !volume.size) return;
  if (!volume.file->raw) {
    throw InputError(R"("size" beside "file" is for a headerless file, which also needs "type"; add that, or )"
                     R"(leave "size" out)");
  }
  volume.file->raw->size = *volume.size;
}

Value volume_keys(VolumeSettings& v) {
  const bool raw = v.file && v.file->raw;
  if (raw) v.size = v.file->raw->size;
  return {Section{{
      key("file", v.file, file_path, "The volume's file.").replaces({"synthetic", "size"}),
      key("frame", v.file, file_frame, "Which time step, from 0, of a file with a fourth axis.")
          .needs({"file"})
          .written_if(v.file && v.file->frame),
      key("array", v.file, file_array, "Which array, of a file that holds several.")
          .needs({"file"})
          .written_if(v.file && !v.file->array.empty()),
      key("synthetic", v.synthetic, choice({"marschner_lobb", "cube", "sphere", "inverse_sphere"}),
          "A test volume, in place of a file.")
          .replaces({"file", "array", "frame", "type", "endian", "offset"}),
      key("size", v.size, triple("[nx, ny, nz]", volume_side, true),
          "Nodes of a synthetic volume (128 if absent) or a headerless file. Alone, it gives an empty volume.")
          .written_if(raw || !v.file),
      key("type", v.file, raw_type, "The numbers in a headerless file.").needs({"file", "size"}).written_if(raw),
      key("endian", v.file, raw_endian, "Their byte order; little if absent.").needs({"type"}).written_if(raw),
      key("offset", v.file, raw_offset, "Bytes before the first voxel; 0 if absent.").needs({"type"}).written_if(raw),
      key("downsample", v.downsample, number({.least = 1, .most = 65'536}), "Averages each side down by this factor.")
          .written_if(v.downsample != 1),
      key("range", v.range, range,
          "The physical values of densities 0 and 1. If absent: the whole range of a `.cvol`'s type, [0, 1] for a "
          "synthetic volume, otherwise the least and greatest finite value."),
      key("spacing", v.spacing, triple("[x, y, z]", positive, true), "Between nodes, in place of the file's."),
      key("origin", v.origin, triple(), "The first node, in place of the file's. Only placement `world` keeps it."),
      key("directions", v.directions, directions,
          "A row for each index axis, x first: where it points in the world, in place of the file's."),
      key("placement", v.placement, choice({"unit", "centered", "world", "original"}),
          "`unit` centres the volume and scales its longest edge to 1; `centered` only centres it; `world` keeps the "
          "file's origin; `original` is the box of the original DiffDVR. With scanner views the default is `centered`.")
          .replaces({"box"})
          .written_if(!v.box || v.placement != Placement::unit),
      key("box", v.box, box_keys, "Puts the index axes along the world's, whatever the file and `placement` say.")
          .replaces({"placement"}),
      key("filter", v.filter, choice({"trilinear", "nearest"}), "How values between nodes are found."),
      key("preshade", v.preshade, flag, "Applies the transfer function at the nodes, and interpolates the colours.")
          .written_if(v.preshade),
      key("clip", v.clip, list(clip_keys, 0, most_clip_planes), "Planes that each cut away one side of the volume.")
          .written_if(!v.clip.empty()),
  }}};
}

Value texel(TransferEntry& entry) {
  const auto channel = number(intensity);
  return row("[red, green, blue, absorption]", {channel(entry.color.x), channel(entry.color.y), channel(entry.color.z),
                                                number(not_negative)(entry.absorption)});
}

Value point_keys(TransferEntry& entry) {
  return {Section{{
      key("density", entry.density, number(), "Where it lies.").required(),
      key("color", entry.color, color, "1 is full intensity.").required(),
      key("absorption", entry.absorption, number(not_negative), "Per unit of world length.").required(),
  }}};
}

Value peak_keys(TransferEntry& entry) {
  Value value = point_keys(entry);
  std::get<Section>(value.shape)
      .keys.push_back(key("width", entry.width, number(positive), "The standard deviation.").required());
  return value;
}

void require_rising(const std::vector<TransferEntry>& points) {
  const auto fall = std::ranges::is_sorted_until(points, {}, &TransferEntry::density);
  if (fall == points.end()) return;
  throw InputError("density falls from {} to {} at [{}]; list the points by rising density", (fall - 1)->density,
                   fall->density, fall - points.begin());
}

Value function_type(TransferFunction& f) {
  const Names names{"identity", "texture", "linear", "gaussian", "preshaded", "attenuation", "preset"};
  const std::size_t preset = names.size() - 1;
  return {Choice{names, f.preset ? preset : static_cast<std::size_t>(f.type), [&f, preset](std::size_t index) {
                   if (index != preset) f = {.type = static_cast<TransferFunction::Type>(index)};
                 }}};
}

Value preset_name(PresetChoice& preset) { return text(preset.name); }
Value preset_file(PresetChoice& preset) { return path(present(preset.file)); }
Value preset_rescale(PresetChoice& preset) { return flag(present(preset.rescale)); }
Value preset_distance(PresetChoice& preset) { return number(positive)(present(preset.unit_distance)); }

Value function_keys(TransferFunction& f) {
  return {Section{{
      key("type", f, function_type,
          "`preshaded` is for a volume that holds colour and absorption itself; `attenuation` is for X-rays. `name` or "
          "`file` implies `preset`.")
          .required_without({"name", "file"}),
      key("name", f.preset, preset_name, "A [built-in function](transfer_functions.md), or one of several in `file`.")
          .only({"preset"})
          .written_if(f.preset && !f.preset->name.empty()),
      key("file", f.preset, preset_file, "A scene, a function alone, or a preset of ParaView, VolView or 3D Slicer.")
          .only({"preset"})
          .replaces({"name"})
          .written_if(f.preset && f.preset->file),
      key("rescale", f.preset, preset_rescale,
          "Whether another tool's preset is stretched over `volume.range`. If absent, as in that tool.")
          .only({"preset"})
          .needs({"file"})
          .written_if(f.preset && f.preset->rescale),
      key("unit_distance", f.preset, preset_distance,
          "The length that its opacities are for, in the volume file's unit. If absent, as in that tool.")
          .only({"preset"})
          .needs({"file"})
          .written_if(f.preset && f.preset->unit_distance),
      key("color", f.color, number(intensity), "The grey at density 1; it falls to 0 at density 0.").only({"identity"}),
      key("absorption", f.absorption, number(not_negative), "The same for absorption, per unit of world length.")
          .only({"identity"}),
      key("scale", f.scale, number(not_negative), "Absorption is scale x max(0, value - zero), in the file's values.")
          .only({"attenuation"}),
      key("zero", f.zero, number(), "The value of empty space: -1000 in Hounsfield units.").only({"attenuation"}),
      key("units", f.units, choice({"density", "data"}),
          "`data` gives densities and widths in the file's values, such as Hounsfield units.")
          .only({"linear", "gaussian"})
          .written_if(f.units != TransferFunction::Units::density),
      key("texels", f.entries, list(texel, 1, most_entries), "Texel i of R lies at density (i + 0.5) / R.")
          .only({"texture"})
          .required(),
      key("points", f.entries, checked(list(point_keys, 1, most_entries), require_rising),
          "By rising density. The function is linear between them, and constant outside.")
          .only({"linear"})
          .required(),
      key("peaks", f.entries, list(peak_keys, 1, most_entries), "Bell curves, which are summed.")
          .only({"gaussian"})
          .required(),
  }}};
}

Value frames_keys(Frames& f) {
  return {Section{{key("first", f.first, number(frame_number), "The first frame's number."),
                   key("last", f.last, number(frame_number), "No frame's number is greater.").required(),
                   key("step", f.step, number({.least = 1, .most = 1e9}), "From one number to the next.")}}};
}

void check_frames(const Frames& f) {
  if (f.last < f.first) throw InputError("last, {}, is below first, {}", f.last, f.first);
  if (std::cmp_greater_equal((f.last - f.first) / f.step, most_views))
    throw InputError("it has more frames than the limit of {}", most_views);
}

Value frames_form(Frames& f) { return checked(frames_keys, check_frames)(f); }

Value shading_keys(Shading& s) {
  const auto share = number({.least = 0, .most = 16});
  const Value details{Section{{
      key("ambient", s.ambient, share, "The share of a colour that shows in any light."),
      key("diffuse", s.diffuse, share, "The share that shows in proportion to the light that falls on it."),
      key("specular", s.specular, share, "The brightness of the white highlight."),
      key("shininess", s.shininess, number({.least = 1, .most = 1000}), "The higher, the smaller the highlight."),
      key("light", s.light, direction, "Toward a distant light, in the world. If absent, the light is at the eye."),
  }}};
  return {Either{{flag(s.is_on), then(details, [&s] { s.is_on = true; })}, s.is_on ? 1U : 0U}};
}

Value render_keys(RenderSettings& r) {
  return {Section{{
      key("width", r.width, number(image_side), "In pixels."),
      key("height", r.height, number(image_side), "In pixels."),
      key("step", r.step, number({.least = least_step}), "Between samples, in units of the smallest node spacing.")
          .replaces({"original_step"})
          .written_if(!r.original_step || r.step != RenderSettings{}.step),
      key("original_step", r.original_step, number(positive),
          "In place of `step`, the original DiffDVR's step size: samples lie this / nx apart in the world."),
      key("mode", r.mode, choice({"composite", "xray", "transmission", "mip"}),
          "`xray` gives the integral v of absorption along each ray, and `transmission` exp(-v). `mip` gives "
          "the colour of the greatest density. With `reference.projections` the default is `xray`."),
      key("shading", r.shading, shading_keys,
          "Lights a `composite` image by the gradient of the density: `true`, or how.")
          .written_if(r.shading.is_on),
      key("blending", r.blending, choice({"beer_lambert", "alpha"}),
          "A sample's opacity: 1 - exp(-absorption x length), or min(1, absorption x length)."),
      key("last_step", r.last_step, choice({"partial", "full"}),
          "Whether the last sample counts only as far as the box's face, or for a whole step."),
      key("background", r.background, color, "Lays the image over this colour, which makes it opaque."),
  }}};
}

Key term(std::string_view name, double& weight, std::string_view help) {
  return key(name, weight, number(), help).written_if(weight != 0);
}

Value objective_keys(Objective& o) {
  return {Section{{
      term("l1", o.l1, "Mean absolute difference from the reference."),
      term("l2", o.l2, "Mean squared difference from the reference."),
      term("dssim", o.dssim, "(1 - SSIM) / 2."),
      term("ncc", o.ncc, "1 - the correlation with the reference."),
      term("opacity_entropy", o.opacity_entropy, "Minus the entropy of the image's opacity."),
      term("color_entropy", o.color_entropy, "Minus the entropy of the image's colours, among those of the peaks."),
      term("smoothness", o.smoothness, "Mean squared difference between neighbours in the unknown."),
      term("total_variation", o.total_variation, "The same with a smoothed absolute difference."),
  }}};
}

Value optimize_keys(OptimizeSettings& o) {
  const auto freedom =
      choice({"yaw", "pitch", "roll", "right", "top", "distance", "rotation", "center", "translation"});
  return {Section{{
      key("iterations", o.iterations, number({.least = 0, .most = 1e7}), "Updates in all."),
      key("learning_rate", o.learning_rate, number(positive),
          "At the first update; [optimizing.md](optimizing.md) has the units."),
      key("start", o.start, choice({"nothing", "scene"}), "`scene` refines what the scene has, in its own form."),
      key("seed", o.seed, number({.least = 0, .most = 4'294'967'295}), "For the order of the views."),
      key("batch", o.batch, number({.least = 1, .most = most_views}),
          "Views in an update, for a transfer function or a volume."),
      key("checkpoint_seconds", o.checkpoint_seconds, number(not_negative),
          "Between two checkpoints; 0 is after every update."),
      key("snapshot_every", o.snapshot_every, number({.least = 0, .most = 1e7}),
          "Writes an image after this many updates; 0 is never.")
          .written_if(o.snapshot_every != 0),
      key("free", o.free, list(freedom, 1, 9),
          "What `optimize-camera` moves. `rotation` is yaw, pitch and roll; `center` is right and top; `translation` "
          "adds distance to those."),
      key("starts", o.starts, number({.least = 1, .most = 1024}),
          "From how many places the best view is sought; 8 if absent."),
      key("texels", o.texels, number({.least = 1, .most = most_entries}),
          "Of a transfer function found from nothing; 128 if absent."),
      key("form", o.form, choice({"absorption", "color", "density"}), "What `optimize-volume` solves for."),
      key("prior", o.prior, number(not_negative),
          "A factor on the strength of the prior that `optimize-volume` chooses; 0 turns it off.")
          .written_if(o.prior != 1),
  }}};
}

/// Keys that any file may have, and that say nothing about its content.
Key schema_key() {
  return {"$schema", "Where an editor finds the schema.", [] { return Value{static_cast<std::string*>(nullptr)}; },
          false, false};
}

Key version_key() {
  return {"version", "Of this format.", [] { return Value{Number{1, true, {.least = 1, .most = 1}, [](double) {}}}; },
          false};
}

Value image_view_keys(ImageView& view) {
  return {Section{{key("camera", view.camera, camera_keys).required(), key("image", view.image, path).required()}}};
}

}  // namespace

Value transfer_function_keys(std::optional<TransferFunction>& function) {
  if (!function) function = TransferFunction{.preset = PresetChoice{}};
  // A function that is being written has no name, and no use for one.
  const Value name = function->preset ? preset_name(*function->preset) : Value{static_cast<std::string*>(nullptr)};
  return {Either{{name, function_keys(*function)}, 1}};
}

Value scene_keys(Scene& s) {
  return {Section{{
      schema_key(),
      version_key(),
      key("volume", s.volume, checked(volume_keys, finish_volume),
          "The values on a grid, and their place in the world. It needs `file`, `synthetic` or `size`, unless the "
          "reference is `projections`.")
          .required_without({"reference"}),
      Key{"transfer_function",
          "From density to colour and absorption. Text alone is a preset's `name`. If absent, one is made from the "
          "volume's histogram; in the X-ray modes it is `attenuation`.",
          [&s] { return transfer_function_keys(s.transfer_function); }, s.transfer_function.has_value(), false},
      key("camera", s.camera, camera_keys, "Where the volume is seen from."),
      key("views", s.views, views_keys, "Several cameras. If absent, the camera alone."),
      key("frames", s.frames, frames_form,
          "A time series: each number goes in place of `%04d` in `volume.file` or `volume.array`, or counts along the "
          "file's fourth axis."),
      key("render", s.render, render_keys, "The image, and how rays are sampled."),
      key("reference", s.reference, reference_keys,
          "What the images should look like. It needs one of `image`, `views`, `scene` and `projections`."),
      key("objective", s.objective, objective_keys,
          "The weight of each term of the loss. If absent, the command's own."),
      key("optimize", s.optimize, optimize_keys, "How the optimizers work. The defaults suit data of any scale."),
  }}};
}

Value views_file_keys(std::vector<ImageView>& views) {
  return {Section{{schema_key(), version_key(), key("views", views, list(image_view_keys, 1, most_views)).required()}}};
}

}  // namespace diffdvr::keys
