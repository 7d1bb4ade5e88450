// The vertices with which meshes look like silhouettes or X-rays, coarse to fine; and then their colours, if the
// references have any. A scene without meshes starts from a sphere, which is cut finer as it goes.
#pragma once

#include "optimize/recipes/mesh_fit.hpp"
#include "optimize/unknowns/meshes.hpp"

namespace diffdvr {

class ShapeRecipe final : public Recipe {
 public:
  explicit ShapeRecipe(Fit fit);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  Loss& loss() override { return color_loss_ ? *color_loss_ : levels_.loss(); }
  std::vector<Unknown*> unknowns() override;
  Update update_at(const Tick& tick) override;
  void exchange(Archive& archive) override;
  Scene result() override;

 private:
  struct Level {
    double span, blur;  ///< see `MeshLevels::choose`
    bool subdivides;
  };

  void start_from_sphere();
  void begin_colors();

  Fit fit_;  ///< its meshes are cut finer but never move, so a resumed run makes the same renderers of them
  MeshLevels levels_{fit_};
  std::vector<Level> plan_;
  bool has_colors_ = false;
  Scene scene_;  ///< as this stage found it
  std::optional<VerticesUnknown> vertices_;
  std::optional<ColorsUnknown> colors_;
  std::optional<Renderer> color_renderer_;
  std::optional<Loss> color_loss_;
  std::vector<View> color_views_;
};

}  // namespace diffdvr
