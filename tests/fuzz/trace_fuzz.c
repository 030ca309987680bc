/* Any trace text gives safe text or valid JSON, and the same however it is cut into pieces. */
#include "../unit/bare_kernel.h"
#include "base/str.h"
#include "output/decode.h"
#include "output/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct argument_spec spec = { .kind = ARGUMENT_EXPRESSION };

#define FIELD(label, type, elements, shown, bytes)                                           \
	{                                                                                    \
		.spec = &spec, .name = (label), .display = (shown), .display_size = (bytes), \
		.field = {                                                                   \
			(type),                                                              \
			(bytes),                                                             \
			(elements)                                                           \
		}                                                                            \
	}

static struct argument numbers[] = {
	FIELD("a", "u32", 0, DISPLAY_IPV4, 4),        FIELD("b", "x64", 2, DISPLAY_IPV6, 8),
	FIELD("c", "u16", 2, DISPLAY_BIG_ENDIAN, 2),  FIELD("d", "s32", 0, DISPLAY_ERRNO, 4),
	FIELD("e", "symbol", 0, DISPLAY_FUNCTION, 8),
};
static struct argument texts[] = {
	FIELD("a", "s32", 0, DISPLAY_PLAIN, 4),  FIELD("b", "string", 0, DISPLAY_PLAIN, 4),
	FIELD("c", "char", 0, DISPLAY_PLAIN, 1), FIELD("d", "string", 2, DISPLAY_PLAIN, 4),
	FIELD("e", "", 0, DISPLAY_PLAIN, 8),     FIELD("f", "x64", 0, DISPLAY_ERRNO, 8),
};

static struct planned_site site_of(const char *event, struct argument *fields, size_t count)
{
	return (struct planned_site){ .site = { .at.image = target_kernel(bare_kernel()->target),
		                                .file = "a.c" },
		                      .symbol = "f",
		                      .is_printed = true,
		                      .arguments = { fields, count, count },
		                      .event = event };
}

static void decode(struct bytes text, bool json, size_t piece, struct buffer *out)
{
	struct planned_site sites[] = { site_of("n", numbers, ARRAY_SIZE(numbers)),
		                        site_of("t", texts, ARRAY_SIZE(texts)),
		                        site_of("t", texts, 2) };
	struct planned_spec planned = { .spec = &(struct spec){ 0 },
		                        .sites = { sites, ARRAY_SIZE(sites), 0 } };
	struct plan plan = { .kernel = bare_kernel(), .specs = { &planned, 1, 0 } };
	CLEANUP(trace_decoder_free_p)
	struct trace_decoder *decoder = trace_decoder_new(
		&plan, &(struct decode_options){
			       .json = json, .build_id = "ab", .is_same_build = text.size % 2 });

	while (text.size) {
		size_t size = MIN(piece, text.size);

		/* A piece that ends with a newline ends an entry. */
		while (size < text.size && text.data[size - 1] == '\n')
			size++;
		trace_decoder_feed(decoder, (struct bytes){ text.data, size }, out);
		text = bytes_after(text, size);
	}
	trace_decoder_finish(decoder, out);
}

static void check_json(struct bytes rest)
{
	while (rest.size) {
		const uint8_t *end = memchr(rest.data, '\n', rest.size);
		size_t size = end ? (size_t)(end - rest.data) : 0;
		json_t *object = json_loadb((const char *)rest.data, size,
		                            JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);

		if (!json_is_object(object))
			abort();
		json_decref(object);
		rest = bytes_after(rest, size + 1);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (int json = 0; json <= 1; json++) {
		CLEANUP(buffer_free) struct buffer whole = { 0 };
		CLEANUP(buffer_free) struct buffer cut = { 0 };

		decode((struct bytes){ data, size }, json, SIZE_MAX, &whole);
		decode((struct bytes){ data, size }, json, 7, &cut);
		if (whole.size != cut.size ||
		    (cut.size && memcmp(whole.data, cut.data, cut.size) != 0))
			abort();
		for (size_t i = 0; i < whole.size; i++)
			if ((whole.data[i] < ' ' && whole.data[i] != '\n' &&
			     whole.data[i] != '\t') ||
			    (whole.data[i] == 0x7f && !json))
				abort();
		if (json)
			check_json(buffer_bytes(&whole));
	}
	return 0;
}
