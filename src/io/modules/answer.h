/* How the modules that read files answer: with records of named texts. Numbers are text too, parted by spaces. */
#ifndef DIFFDVR_MODULES_ANSWER_H
#define DIFFDVR_MODULES_ANSWER_H

/* A call that fails adds one sentence, named "error" if the file is at fault, and else "machine_error". */
struct DiffdvrAnswer {
  void* owner;
  /* Records count from 0. A name may come several times. */
  void (*add)(void* owner, int record, const char* name, const char* text);
};

#endif
