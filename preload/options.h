/* The options of options.def, read from the environment once, at load. */
#ifndef MN_PRELOAD_OPTIONS_H
#define MN_PRELOAD_OPTIONS_H

#include <limits.h>

#include "core/base.h"

typedef uint64_t option_COUNT; /* 0: auto */
typedef uint64_t option_NUMBER;
typedef bool option_FLAG;
typedef bool option_CHOICE; /* whether it is the second value */
typedef char option_PATH[PATH_MAX];

struct options {
#define OPTION(field, name, kind, values, fallback, meaning) option_##kind field;
#include "preload/options.def"
#undef OPTION
};

extern INTERNAL struct options options;

/* Calls `complain` with one line for each bad value or unknown name, which is then ignored. */
void options_parse(struct options *parsed, char *const *environment,
		   void (*complain)(const char *line));

#endif
