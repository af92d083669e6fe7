/* libcounters for C99 and later. A group counts the thread that opened it and is not thread-safe.
 * Every function accepts a NULL group, and treats it as a group without events. */
#ifndef COUNTERS_COUNTERS_H
#define COUNTERS_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "counters/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct counters_group counters_group;

/* Owned by the caller, who may pass NULL instead. `code` is 0 after a success. */
typedef struct {
  int code;
  char message[508];
} counters_error;

enum {
  COUNTERS_ERROR_UNKNOWN_EVENT = 1,
  COUNTERS_ERROR_INVALID_ARGUMENT = 2,
  COUNTERS_ERROR_SYSTEM = 3
};

typedef enum {
  COUNTERS_SOURCE_UNAVAILABLE = 0,
  COUNTERS_SOURCE_HARDWARE = 1,  /* counted by the PMU for the whole span */
  COUNTERS_SOURCE_SCALED = 2,    /* counted for part of the span, and extended to the whole */
  COUNTERS_SOURCE_SOFTWARE = 3,  /* counted by the kernel */
  COUNTERS_SOURCE_ESTIMATED = 4, /* CPU time times the probed clock speed */
  COUNTERS_SOURCE_SIMULATED = 5  /* counted by the translator, under counterctl */
} counters_source;

typedef enum {
  COUNTERS_SCOPE_ALL = 0,
  COUNTERS_SCOPE_USER = 1,
  COUNTERS_SCOPE_KERNEL = 2
} counters_scope;

/* Flags, to be combined with |. */
#define COUNTERS_CHILDREN UINT64_C(1)          /* also threads and processes started later */
#define COUNTERS_ESTIMATE_CYCLES UINT64_C(2)   /* where cycles cannot be counted */
#define COUNTERS_SUBTRACT_OVERHEAD UINT64_C(4) /* the cost of an empty span */
#define COUNTERS_NO_USER_READS UINT64_C(8)     /* always use read(2) */

/* `events` is a comma-separated list, or NULL for cycles, instructions, page faults and task clock.
 * Returns NULL for an unknown event name. An event that this machine cannot count is not an error:
 * it gets a reason in place of a value. */
COUNTERS_API counters_group* counters_open(const char* events, counters_error* error);
COUNTERS_API counters_group* counters_open_with(const char* events, uint64_t flags,
                                                counters_error* error);
COUNTERS_API void counters_close(counters_group* group);

/* These four neither allocate nor lock. Start forgets earlier spans; resume adds to them. */
COUNTERS_API void counters_start(counters_group* group);
COUNTERS_API COUNTERS_BIND_NOW void counters_stop(counters_group* group);
COUNTERS_API COUNTERS_BIND_NOW void counters_pause(counters_group* group);
COUNTERS_API void counters_resume(counters_group* group);

/* The total since the last start. `event` may also be "wall-time" or "ipc". Where there is no
 * value, these return false and leave *value alone. */
COUNTERS_API bool counters_value(const counters_group* group, const char* event, double* value);
COUNTERS_API bool counters_value_per(const counters_group* group, const char* event, double items,
                                     double* value);
/* What an empty span reads. */
COUNTERS_API bool counters_overhead(const counters_group* group, const char* event, double* value);
COUNTERS_API counters_source counters_value_source(const counters_group* group, const char* event);
COUNTERS_API counters_scope counters_value_scope(const counters_group* group, const char* event);
/* Why `event` has no value, or "" if it has one. Valid until the next start, stop or close. */
COUNTERS_API const char* counters_reason(const counters_group* group, const char* event);
/* Why the value comes from a fallback or covers user space only, else "". Valid until the next
 * start, stop or close. */
COUNTERS_API const char* counters_note(const counters_group* group, const char* event);
COUNTERS_API const char* counters_source_name(counters_source source);

/* The group's events, then "wall-time", then "ipc" if the group has cycles and instructions. A name
 * is valid until the group is closed. An index past the end gives NULL. */
COUNTERS_API size_t counters_event_count(const counters_group* group);
COUNTERS_API const char* counters_event_name(const counters_group* group, size_t index);

/* A failed write shows in ferror(out). */
COUNTERS_API void counters_print(const counters_group* group, FILE* out);
COUNTERS_API void counters_print_per(const counters_group* group, double items, FILE* out);
COUNTERS_API void counters_print_json(const counters_group* group, FILE* out);

/* Regions nest, and accumulate across calls and threads. They are thread-safe. Configure them, if
 * at all, before the first one begins. counters_region_begin returns false if the region is not
 * counted; do not end such a region. counters_region_end returns false if `name` is not the
 * thread's innermost region. */
COUNTERS_API bool counters_regions_configure(const char* events, uint64_t flags,
                                             counters_error* error);
COUNTERS_API bool counters_region_begin(const char* name);
COUNTERS_API COUNTERS_BIND_NOW bool counters_region_end(const char* name);
/* `path` is the names from the outermost region inward, joined by '/'. */
COUNTERS_API bool counters_region_value(const char* path, const char* event, double* value);
COUNTERS_API counters_source counters_region_source(const char* path, const char* event);
COUNTERS_API uint64_t counters_region_calls(const char* path);
COUNTERS_API void counters_regions_print(FILE* out);
COUNTERS_API void counters_regions_print_json(FILE* out);

/* Makes the compiler compute the object at `address`, and assume that it was read and changed. */
static inline void counters_do_not_optimize(const void* address) {
  __asm__ __volatile__("" : : "r"(address) : "memory");
}

/* Makes the compiler finish pending stores, and forget what it knew of memory. */
static inline void counters_clobber_memory(void) { __asm__ __volatile__("" : : : "memory"); }

#ifdef __cplusplus
}
#endif

#endif
