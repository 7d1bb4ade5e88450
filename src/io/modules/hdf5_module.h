/* The interface of the HDF5 module, and of its twins for classic netCDF and MATLAB, whose variables are the data sets.
 * Every function may be called from several threads at once. */
#ifndef DIFFDVR_MODULES_HDF5_MODULE_H
#define DIFFDVR_MODULES_HDF5_MODULE_H

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C

#include "answer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Longer attributes and coordinates are left out. */
#define DIFFDVR_MOST_ATTRIBUTE_NUMBERS 32
#define DIFFDVR_MOST_COORDINATES (1 << 20)

/* Gives "versions". */
void diffdvr_hdf5_versions(const struct DiffdvrAnswer* answer);

/* A record for the data set `name`, if it is there; for an empty name, one for each data set. It has "name", "is_open",
 * "shape" (the slowest axis first), "type" (u8 to f64) or else a "problem". One that was named has "is_unwritten" if it
 * is empty or was never filled. Such a one, and any with three axes or more, has:
 *   @NAME           each attribute's numbers or text     @NAME.is_real    there if those are floats
 *   chunk           the shape that is unpacked at once   unwritten        the value where none was written
 *   0/name, 0/coordinates, 0/@NAME      for axis 0, and so on, where the file gives them */
void diffdvr_hdf5_describe(const char* path, const char* name, const struct DiffdvrAnswer* answer);

/* A record for each group in the group `name`, with its whole "name" and its attributes. */
void diffdvr_hdf5_groups(const char* path, const char* name, const struct DiffdvrAnswer* answer);

/* Gives a "file" for each other file that this one takes data from, by the name that it has for it. */
void diffdvr_hdf5_links(const char* path, const struct DiffdvrAnswer* answer);

/* Reads the block of `counts` from `starts`, each with a number for every axis, in this machine's byte order.
 * It may give a "warning". */
void diffdvr_hdf5_read(const char* path, const char* name, const uint64_t* starts, const uint64_t* counts, void* values,
                       uint64_t bytes, const struct DiffdvrAnswer* answer);

void diffdvr_netcdf_versions(const struct DiffdvrAnswer* answer);
void diffdvr_netcdf_describe(const char* path, const char* name, const struct DiffdvrAnswer* answer);
void diffdvr_netcdf_read(const char* path, const char* name, const uint64_t* starts, const uint64_t* counts,
                         void* values, uint64_t bytes, const struct DiffdvrAnswer* answer);

void diffdvr_matlab_versions(const struct DiffdvrAnswer* answer);
void diffdvr_matlab_describe(const char* path, const char* name, const struct DiffdvrAnswer* answer);
void diffdvr_matlab_read(const char* path, const char* name, const uint64_t* starts, const uint64_t* counts,
                         void* values, uint64_t bytes, const struct DiffdvrAnswer* answer);

#ifdef __cplusplus
}
#endif
#endif
