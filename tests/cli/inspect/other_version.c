/* Stands in for a release of the library that the command does not know. */
#include "preload/report/layout.h"

const struct layout mnthread_layout = {.version = LAYOUT_VERSION + 1, .release = "99.0.0"};
