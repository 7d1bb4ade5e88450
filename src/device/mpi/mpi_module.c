/* A failing MPI call ends the job: that is the standard's default handler. */
#include "mpi_module.h"

#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static MPI_Comm ranks_of_this_machine(void) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  return machine;
}

void diffdvr_mpi_start(struct DiffdvrRanks* ranks) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks->count);
  MPI_Comm machine = ranks_of_this_machine();
  MPI_Comm_rank(machine, &ranks->local_rank);
  MPI_Comm_size(machine, &ranks->local_count);
  MPI_Comm_free(&machine);
}

void diffdvr_mpi_sum(int64_t* values, int64_t count) {
  const int64_t most = 1 << 24; /* MPI counts in an int, and takes a buffer of this size itself */
  for (int64_t first = 0; first < count; first += most) {
    const int part = (int)(count - first < most ? count - first : most);
    MPI_Allreduce(MPI_IN_PLACE, values + first, part, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  }
}

void diffdvr_mpi_sum_locally(int64_t* values, int count) {
  MPI_Comm machine = ranks_of_this_machine();
  MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, machine);
  MPI_Comm_free(&machine);
}

void diffdvr_mpi_exchange(const struct DiffdvrMessage* out, int out_count, const struct DiffdvrMessage* in,
                          int in_count) {
  const int64_t most = 1 << 30;
  const int count = out_count + in_count;
  MPI_Request* requests = (MPI_Request*)malloc(sizeof(MPI_Request) * ((size_t)count + 1));
  if (requests == NULL) MPI_Abort(MPI_COMM_WORLD, 3);
  for (int64_t first = 0, started = 1; started > 0; first += most) {
    started = 0;
    for (int i = 0; i < count; ++i) {
      const struct DiffdvrMessage message = i < in_count ? in[i] : out[i - in_count];
      if (message.bytes <= first) continue;
      char* place = (char*)message.place + first;
      const int part = (int)(message.bytes - first < most ? message.bytes - first : most);
      if (i < in_count) MPI_Irecv(place, part, MPI_BYTE, message.rank, 0, MPI_COMM_WORLD, requests + started++);
      if (i >= in_count) MPI_Isend(place, part, MPI_BYTE, message.rank, 0, MPI_COMM_WORLD, requests + started++);
    }
    MPI_Waitall((int)started, requests, MPI_STATUSES_IGNORE);
  }
  free((void*)requests);
}

void diffdvr_mpi_library(char* text, int size) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int length = 0;
  MPI_Get_library_version(version, &length);
  snprintf(text, (size_t)size, "%.*s", (int)strcspn(version, ",\n"), version);
}

void diffdvr_mpi_finish(void) { MPI_Finalize(); }

void diffdvr_mpi_abort(int status) { MPI_Abort(MPI_COMM_WORLD, status); }
