/* The executable. */
#include "diffdvr.h"

int main(int argc, char** argv) { return diffdvr_main(argc, (const char* const*)argv); }
