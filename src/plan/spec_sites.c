#include "plan/spec_sites.h"

#include "base/str.h"
#include "plan/call_sites.h"
#include "query/calls.h"
#include "query/entries.h"
#include "query/function_symbols.h"
#include "query/inline_filter.h"
#include "query/label_sites.h"
#include "query/locate.h"
#include "query/merged_tails.h"
#include "query/search_scope.h"
#include "query/source_path.h"
#include "target/debug.h"
#include "target/symbols.h"

struct search {
	struct target *target;
	const struct spec *spec;
	const struct site_options *options;
	struct arena *arena;
	struct entry_query query;
	string_vec *notes;
};

/* Whether an image is among those that the spec and -m chose. */
static bool is_chosen(const struct search *search, const struct image *image)
{
	return search->query.image ? image == search->query.image
	                           : target_selects(search->target, image);
}

/* Moves a site to another instruction of its image, where it is no longer an entry. */
static void move_site(struct site *site, place_t place)
{
	struct line_row row;

	site->at.place = place;
	site->view = 0;
	site->is_entry = false;
	site->syscall = NULL;
	site->body = image_body_at(site->at.image, place) ?: site->body;
	if (site->body)
		site->function = instance_function(site->at.image, site->body, 0)->name;
	if (image_line_at(site->at.image, place, &row)) {
		site->file = image_file(site->at.image, row.file)->path;
		site->line = row.line;
		site->view = row.place == place ? row.view : 0;
	}
}

/* Code that is named exactly, though no function starts at it: foo.cold, a label, _text. */
static void find_labels(const struct search *search, site_vec *sites)
{
	const struct entry_query *query = &search->query;

	if (is_glob(query->name) || query->file || query->within)
		return;

	symbol_hit_vec hits =
		target_symbols(search->target, query->image, MATCH_EXACT, query->name);
	vec_for_each(hit, &hits) {
		const struct section *section =
			section_of(image_sections(hit->image), hit->symbol.place);
		struct site site = { .at.image = hit->image,
			             .function = hit->symbol.name,
			             .found_as = hit->symbol.name };

		if (!is_chosen(search, hit->image) || !section || !section->is_code ||
		    hit->symbol.type == SYMBOL_OBJECT || symbol_role(query->name) == ROLE_PADDING)
			continue;
		move_site(&site, hit->symbol.place);
		vec_push_in(search->arena, sites, site);
	}
}

static struct error *find_function(struct search *search, site_vec *sites,
                                   struct entry_misses *misses)
{
	if (search->spec->point == POINT_CALL)
		return find_callers(search->target, &search->query, search->arena, sites, misses,
		                    search->notes);
	find_entries(search->target, &search->query, search->arena, sites, misses);
	return NULL;
}

/* The entries, or for %call the calls, of the first alternative that this kernel has. */
static struct error *find_first(struct search *search, site_vec *sites)
{
	const struct spec *spec = search->spec;
	struct entry_misses first = { 0 };
	size_t *index = search->options->alternative ?: &(size_t){ 0 };

	for (; *index < spec->functions.count; ++*index) {
		const char **name = &spec->functions.items[*index];
		struct entry_misses misses = { 0 };

		search->query.name = *name;
		TRY(find_function(search, sites, &misses));
		if (!sites->count && misses.not_functions &&
		    (spec->point == POINT_ENTRY || spec->point == POINT_OFFSET))
			find_labels(search, sites);
		if (sites->count)
			return NULL;
		if (spec->point == POINT_CALL && (misses.uncalled || misses.outside))
			return no_callers_error(search->target, &search->query, &misses);
		if (misses.inlined || misses.outside)
			return no_entries_error(search->target, &search->query, &misses);
		if (name == spec->functions.items)
			first = misses;
	}
	search->query.name = spec->functions.items[0];

	struct error *error = no_entries_error(search->target, &search->query, &first);
	return spec->functions.count > 1 ? error_wrap(error, "no alternative exists") : error;
}

/* Only an out-of-line body has a return that can be probed. */
static struct error *keep_returns(const struct search *search, site_vec *sites, string_vec *notes)
{
	const char *name = search->query.name;
	size_t kept = 0;

	vec_for_each(site, sites)
		if (site_is_out_of_line(site))
			sites->items[kept++] = *site;

	size_t missed = sites->count - kept;
	sites->count = kept;
	if (!kept)
		return error_hint(
			error_new("'%s' is only inlined (%zu cop%s), so it has no return to probe",
		                  name, missed, missed == 1 ? "y" : "ies"),
			search->spec->point == POINT_PATH
				? "take the path of a caller, or probe each line with FUNC:*"
				: "probe the return of a caller, or a line: see 'dbgidx lines'");
	if (missed && !search->options->no_inlines)
		vec_push_in(search->arena, notes,
		            arena_printf(search->arena,
		                         "warning: the return probe will miss %zu inlined call%s",
		                         missed, plural(missed)));
	return NULL;
}

/* The symbol at a site that is `name`, else NULL. */
static const struct symbol *symbol_called(const struct site *site, const char *name)
{
	struct symbol_group group = image_symbols_at(site->at.image, site->at.place);

	for (size_t i = 0; i < group.count; i++)
		if (streq(group.symbols[i].name, name))
			return &group.symbols[i];
	return NULL;
}

/* An offset must stay in its function or, from a label such as _text, in its section. */
static uint64_t offset_limit(const struct site *site)
{
	struct symbol_group group = image_symbols_at(site->at.image, site->at.place);
	const struct symbol *named = symbol_called(site, site_name(site));
	const struct section *section = section_of(image_sections(site->at.image), site->at.place);

	if (section && named && !named->size && !site->is_entry)
		return section->size - MIN(section->size, place_offset(site->at.place));
	return group_size(group) ?: group.end - site->at.place;
}

/* An offset is into one symbol, so if a symbol has exactly this name, its clones are left out. */
static struct error *apply_offset(const struct search *search, site_vec *sites)
{
	const char *name = search->query.name;
	uint32_t offset = search->spec->number;
	bool has_symbol = false;
	uint64_t longest = 0;
	size_t kept = 0;

	vec_for_each(site, sites)
		has_symbol |= !site_is_inlined(site) && symbol_called(site, name);
	vec_for_each(site, sites) {
		if (site_is_inlined(site) || (has_symbol && !symbol_called(site, name)) ||
		    (!site->is_entry && !symbol_called(site, name)))
			continue;

		uint64_t limit = offset_limit(site);
		longest = MAX(longest, limit);
		if (offset >= limit)
			continue;
		if (offset)
			move_site(site, site->at.place + offset);
		sites->items[kept++] = *site;
	}
	sites->count = kept;
	if (!longest)
		return error_hint(
			error_new("'%s' is only inlined, so an offset has no meaning", name),
			"give the offset in a caller, or probe a line");
	if (!kept)
		return error_new("offset %u is outside '%s', which has %llu bytes", offset, name,
		                 (unsigned long long)longest);
	return NULL;
}

/* The size and the build-id in a pasted place must fit, and they choose among namesakes. */
static struct error *pasted_sites(struct search *search, site_vec *sites)
{
	AUTO_VEC image_place_vec places = { 0 };
	size_t kept = 0;

	TRY(locate_symbol_ref(search->target,
	                      search->options->suggester ?: &(struct suggester){ 0 },
	                      search->spec->pasted, &places));
	TRY(find_first(search, sites));
	TRY(apply_offset(search, sites));
	vec_for_each(site, sites) {
		bool is_meant = false;

		vec_for_each(at, &places)
			is_meant |= at->image == site->at.image && at->place == site->at.place;
		if (is_meant)
			sites->items[kept++] = *site;
	}
	sites->count = kept;
	return kept ? NULL
	            : error_hint(error_new("it is in another build of the module"),
	                         "choose that build with -m BUILD-ID");
}

static struct line_query line_query_of(const struct search *search, string_vec *notes)
{
	return (struct line_query){ .line = search->spec->number,
		                    .is_every_line = search->spec->point == POINT_EVERY_LINE,
		                    .pattern = search->spec->pattern,
		                    .sources = &search->options->sources,
		                    .notes = notes };
}

static struct error *function_sites(struct search *search, site_vec *sites, string_vec *notes)
{
	site_vec entries = { 0 };

	switch (search->spec->point) {
	case POINT_ENTRY:
		return find_first(search, sites);
	case POINT_OFFSET:
		if (search->spec->pasted)
			return pasted_sites(search, sites);
		TRY(find_first(search, sites));
		return apply_offset(search, sites);
	case POINT_RETURN:
	case POINT_LATENCY:
	case POINT_PATH:
		search->query.no_inlines = false;
		search->query.one_per_copy = true;
		TRY(find_first(search, sites));
		return keep_returns(search, sites, notes);
	case POINT_LABEL:
		search->query.with_split_parts = true;
		TRY(find_first(search, &entries));
		return label_sites(&entries, search->spec->label, search->arena, sites, notes);
	case POINT_CALL:
		TRY(find_first(search, sites));
		drop_wrappers(sites);
		return keep_certain_calls(sites, search->arena, notes);
	default:
		search->query.with_split_parts = true;
		TRY(find_first(search, &entries));
		return function_line_sites(&entries, line_query_of(search, notes), search->arena,
		                           sites);
	}
}

static struct error *file_sites(const struct search *search, site_vec *sites, string_vec *notes)
{
	const char *wanted = search->spec->file;
	image_vec scope;

	TRY(search_scope(search->target, search->spec->module, &scope));

	file_hit_vec files = find_source_files(search->target, &scope, wanted, search->arena);
	struct image *partial = target_image_without_dwarf(search->target, search->query.image);
	if (!files.count && partial)
		return image_require(partial, FACT_LINES);
	if (!files.count)
		return error_new("no code in %s comes from a file '%s'",
		                 search->query.image ? search->query.image->identity.name
		                                     : target_release(search->target),
		                 wanted);
	TRY(file_line_sites(&files, wanted, line_query_of(search, notes), search->arena, sites));
	filter_inlined_sites(search->target, &search->query, sites);
	if (!sites->count && search->query.within)
		return error_new("no copy of it is inlined into '%s'", search->query.within);
	if (!sites->count)
		return error_new("it is only in inlined code, which --no-inlines leaves out");
	return NULL;
}

struct error *spec_sites(struct target *target, const struct spec *spec,
                         const struct site_options *options, struct arena *arena, site_vec *sites,
                         string_vec *notes)
{
	struct search search = {
		.target = target,
		.spec = spec,
		.options = options,
		.arena = arena,
		.notes = notes,
		.query = { .file = spec->file,
		           .within = options->within,
		           .no_inlines = options->no_inlines,
		           .may_forget_code = options->may_forget_code,
		           .suggester = options->suggester },
	};

	*sites = (site_vec){ 0 };
	if (spec->syntax_error)
		return error_new("%s", spec->syntax_error);
	if (spec->module)
		TRY(target_find_image(target, spec->module, &search.query.image));
	TRY(spec->functions.count ? function_sites(&search, sites, notes)
	                          : file_sites(&search, sites, notes));
	if (spec->point != POINT_ENTRY)
		vec_sort(sites, compare_sites);

	const char *merged = merged_tails_note(sites, spec->functions.count, arena);
	if (merged)
		vec_push_in(arena, notes, merged);
	return NULL;
}
