/* The interface of the HDF5 module. Every function may be called from several threads at once. */
#ifndef DIFFDVR_MODULES_HDF5_MODULE_H
#define DIFFDVR_MODULES_HDF5_MODULE_H

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C

#include "answer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives "versions". */
void diffdvr_hdf5_versions(const struct DiffdvrAnswer* answer);

/* A record for the data set `name`, if it is there; for an empty name, one for each data set. It has "name", "is_open",
 * "shape" (the slowest axis first), "type" (u8 to f64) or else a "problem", and the attributes "element_size_um",
 * "scale_factor", "add_offset" and "_FillValue". */
void diffdvr_hdf5_describe(const char* path, const char* name, const struct DiffdvrAnswer* answer);

/* Reads the block of `counts` from `starts`, each with a number for every axis, in this machine's byte order. */
void diffdvr_hdf5_read(const char* path, const char* name, const uint64_t* starts, const uint64_t* counts, void* values,
                       uint64_t bytes, const struct DiffdvrAnswer* answer);

#ifdef __cplusplus
}
#endif
#endif
