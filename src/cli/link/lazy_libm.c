/*
 * Loads libm only if it is called, since loading it at start makes a one-name query 15% slower.
 * Only SQLite calls it, for SQL functions that none of our queries use. It cannot be linked
 * statically instead: glibc's libm.a needs symbols that only libc.a has.
 */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <math.h>
#include <stddef.h>

static void *from_libm(const char *name)
{
	void *libm = dlopen(LIBM_SO, RTLD_LAZY);

	return libm ? dlsym(libm, name) : NULL;
}

#define FORWARD(name, parameters, arguments)                   \
	double name parameters                                 \
	{                                                      \
		__typeof__(name) *function = from_libm(#name); \
		return function ? function arguments : NAN;    \
	}
#define UNARY(name) FORWARD(name, (double x), (x))
#define BINARY(name) FORWARD(name, (double x, double y), (x, y))

/* clang-format off */
UNARY(sin) UNARY(asin) UNARY(sinh) UNARY(asinh)
UNARY(cos) UNARY(acos) UNARY(cosh) UNARY(acosh)
UNARY(tan) UNARY(atan) UNARY(tanh) UNARY(atanh)
UNARY(exp) UNARY(log) UNARY(sqrt) UNARY(trunc)
BINARY(pow) BINARY(fmod) FORWARD(atan2, (double y, double x), (y, x))
