/* The interface of the module that reads meshes. Every function may be called from several threads at once. */
#ifndef DIFFDVR_MODULES_MESHES_MODULE_H
#define DIFFDVR_MODULES_MESHES_MODULE_H

#include <stddef.h>  // NOLINT(modernize-deprecated-headers): this is C

#include "io/modules/answer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Nothing in it is checked. An array that the file does not give is null. */
struct DiffdvrPolygons {
  size_t vertex_count, corner_count, polygon_count, image_count;
  const double* vertices; /* [vertex, 3] */
  const float* colors;    /* [vertex, 3] */
  const int* corners;     /* the vertex of each */
  const float* uv;        /* [corner, 2], from the texture's top left; NaN where there is none */
  const int* materials;   /* of each polygon: a record of the answer, or -1 */
  const char* const* images;
  const size_t* image_bytes;
};

/* `take` is called once, and must copy what it keeps. */
struct DiffdvrPolygonSink {
  void* owner;
  void (*take)(void* owner, const struct DiffdvrPolygons* polygons);
};

/* Gives "versions". */
void diffdvr_meshes_versions(const struct DiffdvrAnswer* answer);

/* Both readers answer with a record for each material. It has "color", and may have a "texture", which is a file's
 * name, or the number of an "image"; and a "uv_map", which is OBJ's two scales and two offsets. The first record names
 * each other "file" that was read. */
void diffdvr_meshes_read_obj(const char* obj, const char* mtl, const struct DiffdvrPolygonSink* sink,
                             const struct DiffdvrAnswer* answer);

/* STL or glTF, as triangles. `bytes` stand for the file at `path`. */
void diffdvr_meshes_read_scene(const char* path, int is_stl, const char* bytes, size_t size,
                               const struct DiffdvrPolygonSink* sink, const struct DiffdvrAnswer* answer);

#ifdef __cplusplus
}
#endif
#endif
