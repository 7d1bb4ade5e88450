// How much memory there is, and refusing a job that needs more.
#pragma once

#include <string>
#include <string_view>

namespace diffdvr {

/// "512 bytes", "3.2 MiB", "1.5 GiB". Sizes are doubles so that the product of absurd ones cannot wrap.
std::string format_bytes(double bytes);

/// "8G", "1.5 GiB", "500mb"; a K is 1024. Throws an InputError on anything else.
double parse_bytes(std::string_view text);

/// What this process may still allocate: the least that the machine, its control group and its limits leave.
double available_memory();

/// Throws a MachineError, "`what` needs 3.2 GiB of memory, but only ... is free; `cure`", unless `bytes` fit.
void require_memory(double bytes, std::string_view what, std::string_view cure);

}  // namespace diffdvr
