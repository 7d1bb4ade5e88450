// OME-TIFF: where its planes lie, in one file or several, and its lengths.
#include <numeric>
#include <random>

#include "io/image/tiff_bytes.hpp"
#include "io/volume/volume_sources.hpp"

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::IsEmpty;

std::string image(std::string_view attributes, std::string_view content, std::string_view name = "") {
  return fmt::format(R"(<Image Name="{}"><Pixels {}>{}</Pixels></Image>)", name, attributes, content);
}

std::string document(std::string_view content, std::string_view uuid = "") {
  return fmt::format(R"(<?xml version="1.0"?><OME UUID="{}">{}</OME>)", uuid, content);
}

class Ome : public TiffTest {
 protected:
  fs::path file(int pages, std::string_view attributes, std::string_view content = "") const {
    return write("a.ome.tif", numbered_pages(pages, document(image(attributes, content))));
  }

  /// Slices 0 and 1 lie in set/b.ome.tif, as 20 and 21, and 2 and 3 in set/a.ome.tif, as 10 and 11.
  const std::string spread = image(R"(SizeZ="4")", R"(<TiffData><UUID FileName="b.ome.tif">id:b</UUID></TiffData>
      <TiffData FirstZ="2" PlaneCount="2"><UUID FileName="a.ome.tif"> id:a </UUID></TiffData>)");

  void write_set(std::string_view content) const {
    write("set/a.ome.tif", numbered_pages(2, document(content, "id:a"), 10));
    write("set/b.ome.tif", numbered_pages(2, document(content, "id:b"), 20));
  }
};

TEST_F(Ome, ShuffledPlanesGoWhereTiffDataPutsThem) {
  std::mt19937 random(1);
  std::string order = "CTZ";
  do {
    std::vector<int> pages(12);  // of the planes, as [t, c, z]
    std::iota(pages.begin(), pages.end(), 0);
    std::ranges::shuffle(pages, random);
    std::string map;
    for (int i = 0; i < 12; ++i)
      map +=
          fmt::format(R"(<TiffData IFD="{}" FirstZ="{}" FirstC="{}" FirstT="{}"/>)", pages[i], i % 3, i / 3 % 2, i / 6);
    const fs::path path = file(12, fmt::format(R"(DimensionOrder="XY{}" SizeZ="3" SizeC="2" SizeT="2")", order), map);
    for (int i = 0; i < 12; i += 3) {
      EXPECT_THAT(slices_of({.path = path, .array = std::to_string(i / 3 % 2 + 1), .frame = i / 6}),
                  ElementsAre(pages[i], pages[i + 1], pages[i + 2]));
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(Ome, RunsOfPlanesFollowTheDimensionOrder) {
  constexpr std::string_view names = R"(<Channel Name="DAPI"/><Channel Name="GFP"/>)";
  EXPECT_THAT(slices_of({.path = file(6, R"(DimensionOrder="XYZCT" SizeZ="3" SizeC="2")", names), .array = "GFP"}),
              ElementsAre(3, 4, 5));
  const fs::path path =
      file(7, R"(DimensionOrder="XYCZT" SizeZ="3" SizeC="2")", R"(<TiffData IFD="1" PlaneCount="5"/>)");
  EXPECT_THAT(slices_of({.path = path, .array = "1"}), ElementsAre(1, 3, 5));
  EXPECT_THAT(read_volume({.path = path, .array = "1"}).warnings, ElementsAre(HasSubstr("6 of its 7 pages")));
  EXPECT_THAT(fault({.path = path, .array = "2"}), HasSubstr("the plane Z=2, C=1, T=0"));
  EXPECT_THAT(fault({file(2, R"(SizeZ="3")", "<TiffData/>")}), HasSubstr("truncated"));
  EXPECT_THAT(fault({file(2, R"(SizeZ="2")", R"(<TiffData FirstZ="2"/>)")}), HasSubstr("FirstZ: found 2"));
}

TEST_F(Ome, ThumbnailsCountAsDirectories) {
  std::vector<TiffPage> pages =
      numbered_pages(4, document(image(R"(SizeZ="2")", R"(<TiffData IFD="2"/><TiffData IFD="0" FirstZ="1"/>)")));
  pages[1].tags[254] = pages[3].tags[254] = {1};
  EXPECT_THAT(slices_of({write("a.tif", pages)}), ElementsAre(2, 0));
}

TEST_F(Ome, SeveralImagesAreArrays) {
  const std::string images =
      image(R"(SizeZ="2")", R"(<TiffData PlaneCount="2"/>)", "left") +
      image(R"(SizeZ="2" SizeC="2" PhysicalSizeX="3")", R"(<TiffData IFD="2" PlaneCount="4"/>)", "right");
  const fs::path path = write("a.ome.btf", numbered_pages(6, document(images)));
  EXPECT_THAT(fault({path}), HasSubstr(R"(one of "left", "right/1", "right/2")"));
  EXPECT_THAT(slices_of({.path = path, .array = "right/2"}), ElementsAre(4, 5));
  EXPECT_EQ(read_volume({.path = path, .array = "right/2"}).spacing.x, 3);
}

TEST_F(Ome, AnyFileOfASetOrItsFolderStandsForAll) {
  write_set(spread);
  const fs::path a = scratch / "set/a.ome.tif", b = scratch / "set/b.ome.tif";
  for (const fs::path& path : {a, b, scratch / "set", scratch / "set/*.tif"}) {
    EXPECT_THAT(slices_of({path}), ElementsAre(20, 21, 10, 11));
    EXPECT_THAT(read_volume({path}).warnings, IsEmpty());
    EXPECT_THAT(volume_sources(path), AllOf(Contains(a), Contains(b)));
  }
  fs::rename(b, scratch / "set/renamed.tif");
  EXPECT_THAT(slices_of({a}), ElementsAre(20, 21, 10, 11));
  EXPECT_THAT(volume_sources(a), Contains(scratch / "set/renamed.tif"));
  fs::remove(scratch / "set/renamed.tif");
  EXPECT_THAT(fault({a}), HasSubstr("one of several files: not found: " + b.string()));
  write("set/b.ome.tif", numbered_pages(2, document(spread, "id:other")));
  EXPECT_THAT(read_volume({a}).warnings, ElementsAre(HasSubstr("b.ome.tif has another UUID")));
}

TEST_F(Ome, TheDescriptionMayLieInACompanion) {
  write_set(R"(<BinaryOnly MetadataFile="set.companion.ome" UUID="id:set"/>)");
  const fs::path a = scratch / "set/a.ome.tif";
  EXPECT_THAT(fault({a}), AllOf(HasSubstr("not found"), HasSubstr("set.companion.ome")));
  const fs::path companion = scratch.write("set/set.companion.ome", document(spread, "id:set"));
  EXPECT_THAT(slices_of({a}), ElementsAre(20, 21, 10, 11));
  EXPECT_THAT(volume_sources(a), AllOf(Contains(companion), Contains(scratch / "set/b.ome.tif")));
}

TEST_F(Ome, FilesMayTakeTurnsThroughASeries) {
  std::string map;
  for (int i = 0; i < 6; ++i) {
    map +=
        fmt::format(R"(<TiffData IFD="{0}" FirstT="{0}" FirstZ="{1}"><UUID FileName="z{1}.tif">{1}</UUID></TiffData>)",
                    i / 3, i % 3);
  }
  for (int z = 0; z < 3; ++z) {
    write(fmt::format("z{}.tif", z),
          numbered_pages(2, document(image(R"(SizeZ="3" SizeT="2")", map), std::to_string(z)), 10 * z));
  }
  for (const fs::path& path : {scratch / "z0.tif", scratch.path()}) {
    VolumeFile series{.path = path, .cache = std::make_shared<FrameCache>()};
    for (const int frame : {1, 0, 1}) {
      series.frame = frame;
      EXPECT_THAT(slices_of(series), ElementsAre(frame, 10 + frame, 20 + frame));
    }
  }
}

TEST_F(Ome, ACopyIsReadInPlaceOfTheFileThatItNames) {
  const std::string text =
      document(image(R"(SizeZ="2")", R"(<TiffData><UUID FileName="old.tif">id</UUID></TiffData>)"));
  write("old.tif", numbered_pages(2, text));
  EXPECT_THAT(slices_of({write("new.tif", numbered_pages(2, text, 7))}), ElementsAre(7, 8));
}

TEST_F(Ome, LengthsComeToTheUnitOfX) {
  const Volume volume = read_volume({file(2, R"(SizeZ="2" PhysicalSizeX="0,5" PhysicalSizeY="300"
      PhysicalSizeYUnit="nm" PhysicalSizeZ="2e-5" PhysicalSizeZUnit="dm")")});
  EXPECT_LT(norm(volume.spacing - Vec3d{0.5, 0.3, 2}), 1e-12);
  EXPECT_EQ(volume.length_unit, "um");
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("decimal comma")));
  const std::string prefixed =
      R"(<ome:OME xmlns:ome="x"><ome:Image><ome:Pixels SizeZ="2" PhysicalSizeZ="4"/></ome:Image></ome:OME>)";
  const Volume deep = read_volume({write("b.tif", numbered_pages(2, prefixed))});
  EXPECT_EQ(deep.spacing.z, 4);
  EXPECT_THAT(deep.warnings, Contains(HasSubstr("no PhysicalSizeX")));
}

TEST_F(Ome, WhatIsNotHonouredIsNamed) {
  const auto planes = [](int last) {
    return fmt::format(
        R"(<Plane TheZ="0" PositionZ="0"/><Plane TheZ="1" PositionZ="2"/><Plane TheZ="2" PositionZ="{}"/>)", last);
  };
  EXPECT_THAT(read_volume({file(3, R"(SizeZ="3")", planes(4))}).warnings, IsEmpty());
  EXPECT_THAT(read_volume({file(3, R"(SizeZ="3")", planes(9))}).warnings, ElementsAre(HasSubstr("unevenly")));
  EXPECT_THAT(read_volume({file(2, R"(SizeX="6" SizeY="4" SizeZ="2")")}).warnings, ElementsAre(HasSubstr("6 x 4")));
  const std::string folded = document(image(R"(SizeZ="2")", "") +
                                      R"(<StructuredAnnotations><ModuloAlongZ Type="angle"/></StructuredAnnotations>)");
  EXPECT_THAT(read_volume({write("b.tif", numbered_pages(2, folded))}).warnings, ElementsAre(HasSubstr("\"angle\"")));
}

}  // namespace
}  // namespace diffdvr::test
