#pragma once

// One build serves a mixed cluster: the loader picks the widest clone that the processor can run.
#ifdef __x86_64__
#define POLYMATH_CLONED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define POLYMATH_CLONED
#endif
