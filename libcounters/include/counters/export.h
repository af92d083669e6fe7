/* Marks what the shared library exports. */
#ifndef COUNTERS_EXPORT_H
#define COUNTERS_EXPORT_H

#define COUNTERS_API __attribute__((visibility("default")))

/* Marks a function that ends a span. If it were bound lazily, its first call would add the dynamic
 * linker's work to that span. With a compiler that lacks the attribute, link with -Wl,-z,now. */
#if __has_attribute(noplt)
#define COUNTERS_BIND_NOW __attribute__((noplt))
#else
#define COUNTERS_BIND_NOW
#endif

#endif
