// The keys of a scene's reference.
#include <memory>

#include "config/keys/scene_keys.hpp"

namespace diffdvr::keys {
namespace {

Value calibration(Calibration& c) {
  const auto one = std::make_shared<std::filesystem::path>(c.paths.size() == 1 ? c.paths.front() : "");
  const Value level{Number{c.level.value_or(0), false, not_negative, [&c](double value) { c.level = value; }}};
  const std::size_t written = c.level ? 2 : c.paths.size() == 1 ? 0 : 1;
  return {
      Either{{then(path(*one), [&c, one] { c.paths = {*one}; }), list(path, 1, max_views)(c.paths), level}, written}};
}

Value crop(std::array<int, 4>& sides) {
  const auto first = number({.least = 0, .most = image_side.most});
  const auto extent = number(image_side);
  return row("[left, top, width, height]", {first(sides[0]), first(sides[1]), extent(sides[2]), extent(sides[3])});
}

/// They may stand inside `projections`, or beside it.
std::vector<Key> detector_keys(ProjectionSettings& d) {
  return {
      key("values", d.values, choice({"transmission", "line_integrals"}),
          "What the projections hold. With a `flat`, `transmission` if absent."),
      key("flat", d.flat, calibration, "Images of the beam without the object, which are averaged; or one level.")
          .written_if(d.flat.is_given()),
      key("dark", d.dark, calibration, "Images without the beam, which are averaged; or one level.")
          .written_if(d.dark.is_given()),
      key("bin", d.bin, number(image_side), "Averages squares of this many pixels a side.").written_if(d.bin != 1),
      key("crop", d.crop, crop, "The part of the detector to use, in pixels before binning."),
  };
}

Value projections(Reference& r) {
  Section inside{.keys = {key("file", r.projections, path, "The images.").required()}, .title = "projections"};
  for (Key& each : detector_keys(r.detector)) {
    each.has_default = false;
    inside.keys.push_back(std::move(each));
  }
  return {Either{{path(present(r.projections)), Value{std::move(inside)}}}};
}

}  // namespace

Value reference_keys(Reference& r) {
  const auto others = [](std::string_view kept) {
    Names names{"image", "views", "scene", "projections"};
    std::erase(names, kept);
    if (kept != "projections") names.insert(names.end(), {"values", "flat", "dark", "bin", "crop"});
    return names;
  };
  Section section{
      .keys = {key("image", r.image, path, "One image, for the scene's camera, or for a scanner's only angle.")
                   .replaces(others("image")),
               key("views", r.views, path,
                   "A `views.json` or a NeRF `transforms.json`, which brings its own cameras and image sizes. Or a "
                   "`.npy` of [view, row, column, channel], for the scene's own views.")
                   .replaces(others("views")),
               key("scene", r.scene, path, "Another scene, seen from this scene's views at this scene's image size.")
                   .replaces(others("scene")),
               key("projections", r, projections,
                   "A [scanner's images](scanners.md): a TIFF stack, a 3D `.npy`, a folder or a name with `%04d`. As "
                   "an object, it holds that path as `file`, and the next five keys.")
                   .replaces(others("projections"))
                   .written_if(r.projections.has_value())},
      .one_of = {"image", "views", "scene", "projections"}};
  section.keys.back().has_default = false;
  for (Key& each : detector_keys(r.detector)) {
    each.has_default = each.name == "bin";
    section.keys.push_back(std::move(each).needs({"projections"}));
  }
  section.keys.push_back(key("mask", r.mask, path, "An image that leaves pixels out."));
  section.keys.push_back(key("hold_out", r.hold_out, number({.least = 2, .most = max_views}),
                             "Keeps every Nth view, from the first, out of the fit, to judge the result by."));
  return {std::move(section)};
}

}  // namespace diffdvr::keys
