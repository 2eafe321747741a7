/* Each program here checks itself: it prints every check that fails, and exits with 0 only if none does. */
#include <stdio.h>

static int failures;

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : (void)(failures++, printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))
#define HAS_TYPE(value, type) __builtin_types_compatible_p(__typeof__(value), type)

/* The same value, which the compiler can no longer see. */
#define OPAQUE(value) ({ volatile __auto_type hidden = (value); hidden; })
