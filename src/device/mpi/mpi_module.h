/* The interface of the MPI module. It is C, so that a cluster's own mpicc can build the module alone. */
#ifndef DIFFDVR_MODULES_MPI_MODULE_H
#define DIFFDVR_MODULES_MPI_MODULE_H

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C

#ifdef __cplusplus
extern "C" {
#endif

struct DiffdvrRanks {
  int rank, count;
  int local_rank, local_count; /* on this machine */
};

struct DiffdvrMessage {
  int rank;
  void* place;
  int64_t bytes;
};

void diffdvr_mpi_start(struct DiffdvrRanks* ranks);
/* Replaces each value with its sum over all ranks. */
void diffdvr_mpi_sum(int64_t* values, int64_t count);
/* The same over the ranks of this machine. */
void diffdvr_mpi_sum_locally(int64_t* values, int count);
/* Sends those and receives these. Two ranks list their messages to each other in the same order. */
void diffdvr_mpi_exchange(const struct DiffdvrMessage* out, int out_count, const struct DiffdvrMessage* in,
                          int in_count);
/* The first line of the library's name and version. MPI need not have started. */
void diffdvr_mpi_library(char* text, int size);
void diffdvr_mpi_finish(void);  // NOLINT(modernize-redundant-void-arg): this is C
/* Ends every rank. */
void diffdvr_mpi_abort(int status);

#ifdef __cplusplus
}
#endif
#endif
