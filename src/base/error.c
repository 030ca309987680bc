#define DEFINES_ERRORS
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

struct error *error_of_kind(enum error_kind kind, const char *format, ...)
{
	struct buffer message = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);

	struct error *error = xmalloc(sizeof(*error));
	*error = (struct error){ .kind = kind, .message = buffer_string(&message) };
	return error;
}

struct error *error_errno(const char *context)
{
	return error_new("%s: %s", context, strerror(errno));
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	struct buffer message = { 0 };
	va_list arguments;

	if (!error)
		return NULL;
	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	buffer_printf(&message, ": %s", error->message);
	free(error->message);
	error->message = buffer_string(&message);
	return error;
}

struct error *error_hint(struct error *error, const char *format, ...)
{
	struct buffer hint = { 0 };
	va_list arguments;

	if (!error)
		return NULL;
	if (error->hint)
		buffer_printf(&hint, "%s\n", error->hint);
	va_start(arguments, format);
	buffer_vprintf(&hint, format, arguments);
	va_end(arguments);
	free(error->hint);
	error->hint = buffer_string(&hint);
	return error;
}

void error_free(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error->hint);
	free(error);
}
