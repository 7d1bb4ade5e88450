#pragma once

#include "io/files.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/mesh_file.hpp"

namespace diffdvr::test {

using testing::Each;
using testing::IsEmpty;
using Color = Vec3<float>;
using Uv = std::array<float, 2>;

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// As Windows saves it, and with no last newline.
inline std::string from_windows(const std::string& text) {
  return "\xEF\xBB\xBF" + replaced(text.substr(0, text.size() - 1), "\n", "\r\n");
}

/// An opaque red pixel above a translucent green one.
inline std::string texture_png() {
  Image image(1, 2);
  image.pixels = {1, 0, 0, 1, 0, 0.2F, 0, 0.2F};
  return encode_image(image, ImageFormat::png);
}

inline void expect_that_texture(const Mesh& mesh) {
  ASSERT_EQ(mesh.textures.size(), 1);
  EXPECT_THAT(mesh.textures[0].pixels, ElementsAre(1, 0, 0, 1, 0, 1, 0, 1));
}

class MeshFileTest : public testing::Test {
 protected:
  Mesh read(const std::string& name, std::string_view bytes, MeshColors colors = MeshColors::read) const {
    return read_mesh(scratch.write(name, bytes), colors);
  }

  /// Every refusal must name the file.
  std::string refused(const std::string& name, std::string_view bytes) const {
    std::string message = refusal([&] { read(name, bytes); });
    EXPECT_THAT(message, StartsWith((scratch / name).string() + ": "));
    return message;
  }

  /// The last `spare` bytes may be lost without a trace.
  void expect_truncated(const std::string& name, std::string_view bytes, std::size_t spare = 0) const {
    for (std::size_t length = 1; length < bytes.size() - spare; ++length)
      ASSERT_THAT(refused(name, bytes.substr(0, length)), HasSubstr("truncated")) << name << " at " << length;
  }

  Scratch scratch;
};

class MeshModuleTest : public MeshFileTest {
 protected:
  void SetUp() override {
#ifndef DIFFDVR_HAS_MESHES
    GTEST_SKIP() << "the module for meshes is not built";
#endif
  }
};

}  // namespace diffdvr::test
