/* The interface of the ITK module. Every function may be called from several threads at once. */
#ifndef DIFFDVR_MODULES_ITK_MODULE_H
#define DIFFDVR_MODULES_ITK_MODULE_H

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C

#include "answer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives "versions". */
void diffdvr_itk_versions(const struct DiffdvrAnswer* answer);

/* These read only the header, since ITK takes a truncated file for a whole one. Record 0 has:
 *   type        u8 to f64                      endian    little or big
 *   encoding    raw, text, hex, deflate, bzip2 origin    in LPS if `anatomical` is there
 *   data        a detached file, "LIST", or a numbered name with first, last and step; absent if the voxels follow
 *   listed      each file of a LIST            offset    of voxels that follow the header
 *   unit        of x, y and z, or one for all  labels    there if the file is a segmentation
 *   line_skip, byte_skip, name, modality, slope, intercept, warning, and a NRRD's own keys that start with diffdvr_
 * Each further record is an axis, the fastest first:
 *   size        role: space, time, or what a voxel's components are        step: to the next node, where known */
void diffdvr_nrrd_header(const char* path, const struct DiffdvrAnswer* answer);
void diffdvr_metaimage_header(const char* path, const struct DiffdvrAnswer* answer);

/* A record for each frame, with attributes under their DICOM keywords; none if the file is no image. */
void diffdvr_dicom_header(const char* path, const struct DiffdvrAnswer* answer);
/* The stored values of all frames, in this machine's byte order. */
void diffdvr_dicom_pixels(const char* path, void* pixels, uint64_t bytes, const struct DiffdvrAnswer* answer);

#ifdef __cplusplus
}
#endif
#endif
