/* Marks what the shared library exports. */
#ifndef COUNTERS_EXPORT_H
#define COUNTERS_EXPORT_H

#define COUNTERS_API __attribute__((visibility("default")))

#endif
