// The generated headers come first, so that nothing of ours can keep them from compiling.
#include "includes.inc"
#include "runner.h"

namespace conformance_runner {
#include "glue.inc"
}  // namespace conformance_runner
